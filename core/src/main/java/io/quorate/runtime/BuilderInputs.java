package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.identity.CertificateRole;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.CredentialsPem;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.settings.EnvironmentSettings;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Collects what a replica's or client's builder has been given, and resolves it into an identity and settings. Settings
 * come from the directory's file, which variables of the environment override, which the builder's own calls override
 * in turn.
 */
final class BuilderInputs {
    private final Setting.Scope scope;
    /**
     * Read at first use and not in the constructor, because ServiceLoader would wrap the error about a bad variable in
     * one of its own.
     */
    private @Nullable Settings environment;

    private Settings overrides;
    private @Nullable Path directory;
    private @Nullable Credentials credentials;

    BuilderInputs(Setting.Scope scope) {
        this.scope = scope;

        this.overrides = Settings.none(scope);
    }

    void directory(Path given) {
        directory = requireNonNull(given, "directory");
    }

    @Nullable
    Path directory() {
        return directory;
    }

    void credentials(Credentials given) {
        credentials = requireNonNull(given, "credentials");
    }

    void set(String key, String value) {
        overrides = overrides.with(requireNonNull(key, "key"), requireNonNull(value, "value"));
    }

    Settings settings() {
        environment = environment == null ? EnvironmentSettings.read(scope) : environment;
        return EnvironmentSettings.over(stored(), environment).overriddenBy(overrides);
    }

    /** The settings for a new replica, when the directory belongs to another replica and serves only as a template. */
    Settings settingsFor(Member newcomer, View view) {
        boolean alone = view.everyone().stream()
                .noneMatch(other -> other.id() != newcomer.id() && other.host().equals(newcomer.host()));
        return stored().sharedWith(newcomer.host(), alone).overriddenBy(overrides);
    }

    Settings stored() {
        if (directory == null) {
            return Settings.none(scope);
        }
        AtomicDirectory.requireFinished(directory);
        if (!Files.isDirectory(directory)) {
            throw new ConfigurationException(
                    directory + (Files.exists(directory) ? " is not a directory." : " does not exist."));
        }
        return SettingsFile.read(directory, scope);
    }

    PartyIdentity identity(CertificateRole role) {
        if (credentials != null) {
            return CredentialsPem.decode(credentials, "The credentials").as(role);
        }
        if (directory == null) {
            throw new ConfigurationException("Give the builder a directory or credentials.");
        }
        return CredentialsFile.read(directory).as(role);
    }
}
