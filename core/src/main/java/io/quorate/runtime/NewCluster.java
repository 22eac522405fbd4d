package io.quorate.runtime;

import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.Identity;
import io.quorate.identity.Issuer;
import io.quorate.identity.Pem;
import io.quorate.scratch.Trees;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cluster's fresh keys, and the directories made from them. */
final class NewCluster implements Cluster {
    private static final String DEFAULT_CLIENT = "client";

    private final Settings settings;
    private final Issuer issuer;

    private final @Nullable Restoration restoration;

    NewCluster(Settings settings, Issuer issuer, @Nullable Restoration restoration) {
        this.restoration = restoration;
        this.settings = settings;
        this.issuer = issuer;
    }

    @Override
    public List<Integer> replicaIds() {
        return issuer.authority().genesis().view().ids();
    }

    @Override
    public Credentials replica(int id) {
        return Pem.encode(issuer.replica(id));
    }

    @Override
    public Credentials client(String name) {
        return Pem.encode(issuer.client(name));
    }

    @Override
    public Credentials administrator() {
        return Pem.encode(issuer.authority());
    }

    @Override
    public void writeTo(Path directory) {
        if (Places.holdsAnything(directory)) {
            throw new ConfigurationException(directory + " is not empty; a new cluster needs a directory of its own.");
        }
        StorageProvider storage = settings.memoryOnly() ? null : Providers.storage();
        List<Path> made = new ArrayList<>();
        try {
            if (Files.notExists(directory)) {
                made.add(Files.createDirectories(directory));
            }
            for (int id : replicaIds()) {
                Identity identity = issuer.replica(id);
                Path home = writeParty(directory.resolve("replica-" + id), identity, made);
                SettingsFile.write(home, Setting.Scope.REPLICA, settings);
                if (storage != null) {
                    StorageProvider.Place place = Places.of(identity.genesis(), id, settings, home, null);
                    storage.format(place);
                    if (restoration != null) {
                        restoration.plant(storage, place);
                    }
                }
            }
            Path client = writeParty(directory.resolve(DEFAULT_CLIENT), issuer.client(DEFAULT_CLIENT), made);
            SettingsFile.write(client, Setting.Scope.CLIENT, settings);
            Path admin = writeParty(directory.resolve("admin"), issuer.authority(), made);
            SettingsFile.write(admin, Setting.Scope.CLIENT, settings);
            // For newcomers, on a host that has no replica to take the settings from.
            SettingsFile.write(Files.createDirectory(admin.resolve("replica")), Setting.Scope.REPLICA, settings);
        } catch (IOException | RuntimeException e) {
            Collections.reverse(made);
            made.forEach(path -> remove(path, e));
            throw new ConfigurationException(directory + " cannot be written: " + e, e);
        }
    }

    private static Path writeParty(Path directory, Identity identity, List<Path> made) throws IOException {
        made.add(Files.createDirectory(directory));
        CredentialsFile.write(directory, identity);
        return directory;
    }

    /** Half a cluster would be of no use, and would block the next try. */
    static void remove(Path tree, Exception cause) {
        try {
            Trees.delete(tree);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }
}
