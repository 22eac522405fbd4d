package io.quorate.runtime;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Credentials;
import io.quorate.client.ClientSettings;
import io.quorate.identity.CertificateIssuer;
import io.quorate.identity.CertificateRole;
import io.quorate.identity.PartyIdentity;
import io.quorate.runtime.admin.AdministratorClient;
import io.quorate.runtime.client.CallSubmitter;
import io.quorate.runtime.client.ClientEngine;
import io.quorate.runtime.client.ClientHandle;
import io.quorate.runtime.client.ClientViewTracker;
import io.quorate.settings.Setting;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import io.quorate.transport.socket.NetworkPlatform;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Client.Builder}. */
public final class ClientBuilder implements Client.Builder {
    private final BuilderInputs inputs = new BuilderInputs(Setting.Scope.CLIENT);
    private long timeoutMillis = 10_000;
    private NetworkPlatform.@Nullable Resolver resolver;

    /** For {@link java.util.ServiceLoader}. */
    public ClientBuilder() {}

    /** Not API. It lets a benchmark put the clients of one JVM behind different proxies. */
    public Client.Builder resolvingWith(NetworkPlatform.Resolver names) {
        resolver = names;
        return this;
    }

    @Override
    public Client.Builder directory(Path directory) {
        inputs.directory(directory);
        return this;
    }

    @Override
    public Client.Builder credentials(Credentials credentials) {
        inputs.credentials(credentials);
        return this;
    }

    @Override
    public Client.Builder set(String key, String value) {
        inputs.set(key, value);
        return this;
    }

    @Override
    public Optional<String> get(String key) {
        return inputs.settings().text(key);
    }

    @Override
    public Client.Builder timeout(Duration timeout) {
        timeoutMillis = ClientHandle.millisOf(timeout);
        return this;
    }

    @Override
    public Client connect() {
        return connect(inputs.identity(CertificateRole.CLIENT));
    }

    @Override
    public Administrator administer() {
        PartyIdentity authority = inputs.identity(CertificateRole.AUTHORITY);
        CertificateIssuer certifier =
                new CertificateIssuer(authority, inputs.settings().get(SettingCatalog.CERTIFICATE_LIFETIME));
        PartyIdentity identity = certifier.administrator().startingFrom(authority.view());
        return new AdministratorClient(certifier, connect(identity), identity.signer());
    }

    private ClientHandle connect(PartyIdentity identity) {
        Settings settings = inputs.settings();
        ClientSettings limits = new ClientSettings(
                settings.get(SettingCatalog.REQUEST_MAX_BYTES), settings.get(SettingCatalog.SESSION_TIMEOUT));
        ClientEngine engine = new ClientEngine(
                resolver == null
                        ? NetworkPlatform.best()
                        : NetworkPlatform.best().resolvingWith(resolver),
                identity,
                limits,
                new ClientViewTracker(identity, inputs.directory(), settings.get(SettingCatalog.LOOKUP)));
        engine.start();
        return new ClientHandle(engine, new CallSubmitter(engine, limits.maxRequestBytes()), timeoutMillis);
    }
}
