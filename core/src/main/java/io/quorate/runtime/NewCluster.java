package io.quorate.runtime;

import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.atomic.WholeDirectory;
import io.quorate.chain.Order;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.Identity;
import io.quorate.identity.Issuer;
import io.quorate.identity.Pem;
import io.quorate.settings.Setting;
import io.quorate.settings.Settings;
import io.quorate.settings.SettingsFile;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link Cluster}: it holds a new cluster's keys in memory, and writes the directories of its replicas,
 * first client and administrator. The whole tree appears atomically, so an interrupted command never leaves a cluster
 * that is partly usable.
 */
final class NewCluster implements Cluster {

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
        List<StorageProvider.Place> outside = new ArrayList<>();
        try {
            WholeDirectory.create(directory, restoration != null, draft -> {
                try {
                    writeParties(draft, directory.toAbsolutePath().normalize(), outside);
                } catch (IOException | RuntimeException e) {
                    outside.forEach(place -> NewStorage.abandon(place, e));
                    throw e;
                }
            });
            for (StorageProvider.Place place : outside) {
                NewStorage.finish(place);
            }
        } catch (ConfigurationException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw new ConfigurationException(
                    Thread.currentThread().isInterrupted()
                            ? "Making " + directory + " was interrupted."
                            : directory + " cannot be written: " + e,
                    e);
        }
    }

    /**
     * Writes all the directories into the draft. Storage that the settings place outside the cluster's directory cannot
     * be part of the draft, so it is left marked as unfinished and added to {@code outside}.
     */
    private void writeParties(Path draft, Path target, List<StorageProvider.Place> outside) throws IOException {
        for (int id : replicaIds()) {
            Identity identity = issuer.replica(id);
            Path home = writeParty(draft.resolve("replica-" + id), identity);
            SettingsFile.write(home, Setting.Scope.REPLICA, settings);
            if (settings.memoryOnly()) {
                continue;
            }
            StorageProvider.Place last =
                    Places.of(identity.genesis(), id, settings, target.resolve("replica-" + id), null);
            StorageProvider.Place now = new StorageProvider.Place(
                    last.clusterId(),
                    id,
                    drafted(last.logDirectory(), target, draft),
                    drafted(last.checkpointDirectory(), target, draft));
            StorageProvider storage = Providers.storage();
            if (last.logDirectory().startsWith(target)
                    && last.checkpointDirectory().startsWith(target)) {
                storage.format(now);
            } else {
                outside.add(last);
                NewStorage.format(storage, now);
            }
            if (restoration != null) {
                restoration.plant(storage, now);
            }
        }
        Path client = writeParty(draft.resolve("client"), issuer.client(Order.FIRST_CLIENT));
        SettingsFile.write(client, Setting.Scope.CLIENT, settings);
        Path admin = writeParty(draft.resolve("admin"), issuer.authority());
        SettingsFile.write(admin, Setting.Scope.CLIENT, settings);
        // A replica that is added later takes its settings from here if its host has no other replica's directory.
        SettingsFile.write(Files.createDirectory(admin.resolve("replica")), Setting.Scope.REPLICA, settings);
    }

    /** Translates a path under the final directory to the same path under the draft. Other paths stay as they are. */
    private static Path drafted(Path path, Path target, Path draft) {
        return path.startsWith(target) ? draft.resolve(target.relativize(path)) : path;
    }

    private static Path writeParty(Path directory, Identity identity) throws IOException {
        CredentialsFile.write(Files.createDirectories(directory), identity);
        return directory;
    }
}
