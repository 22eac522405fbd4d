package io.quorate.runtime;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Credentials;
import io.quorate.client.ClientSettings;
import io.quorate.identity.Certifier;
import io.quorate.identity.Identity;
import io.quorate.identity.Role;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.Table;
import io.quorate.transport.Platform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Client.Builder}. */
public final class ClientBuilder implements Client.Builder {
    private final Sources sources = new Sources(Setting.Scope.CLIENT);
    private long timeoutMillis = 10_000;
    private Platform.@Nullable Resolver resolver;

    /** For {@link java.util.ServiceLoader}. */
    public ClientBuilder() {}

    /** Not API. It lets a benchmark put the clients of one JVM behind different proxies. */
    public Client.Builder resolvingWith(Platform.Resolver names) {
        resolver = names;
        return this;
    }

    @Override
    public Client.Builder directory(Path directory) {
        sources.directory(directory);
        return this;
    }

    @Override
    public Client.Builder credentials(Credentials credentials) {
        sources.credentials(credentials);
        return this;
    }

    @Override
    public Client.Builder set(String key, String value) {
        sources.set(key, value);
        return this;
    }

    @Override
    public Optional<String> get(String key) {
        return sources.settings().text(key);
    }

    @Override
    public Client.Builder timeout(Duration timeout) {
        timeoutMillis = TimedClient.millisOf(timeout);
        return this;
    }

    @Override
    public Client connect() {
        return connect(sources.identity(Role.CLIENT));
    }

    @Override
    public Administrator administer() {
        Identity authority = sources.identity(Role.AUTHORITY);
        Certifier certifier = new Certifier(authority, sources.settings().get(Table.CERTIFICATE_LIFETIME));
        Identity identity = certifier.administrator().startingFrom(authority.view());
        return new Administration(certifier, connect(identity), identity.signer());
    }

    private TimedClient connect(Identity identity) {
        Settings settings = sources.settings();
        ClientSettings limits =
                new ClientSettings(settings.get(Table.REQUEST_MAX_BYTES), settings.get(Table.SESSION_TIMEOUT));
        ClientEngine engine = new ClientEngine(
                resolver == null ? Platform.best() : Platform.best().resolvingWith(resolver),
                identity,
                limits,
                new Finder(identity, sources.directory(), settings.get(Table.LOOKUP)));
        engine.start();
        return new TimedClient(engine, new Admission(engine, limits.maxRequestBytes()), timeoutMillis);
    }
}
