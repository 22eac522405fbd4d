package io.quorate.runtime.directory;

import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.Credentials;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.identity.CredentialsFile;
import io.quorate.identity.CredentialsPem;
import io.quorate.identity.NewClusterKeys;
import io.quorate.identity.PartyIdentity;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.runtime.support.DurabilityProviders;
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
public final class ClusterDirectoryWriter implements Cluster {

    private final Settings settings;
    private final NewClusterKeys clusterKeys;

    private final @Nullable InitialBackup initialBackup;

    public ClusterDirectoryWriter(
            Settings settings, NewClusterKeys clusterKeys, @Nullable InitialBackup initialBackup) {
        this.initialBackup = initialBackup;
        this.settings = settings;
        this.clusterKeys = clusterKeys;
    }

    @Override
    public List<Integer> replicaIds() {
        return clusterKeys.authority().genesis().view().ids();
    }

    @Override
    public Credentials replica(int id) {
        return CredentialsPem.encode(clusterKeys.replica(id));
    }

    @Override
    public Credentials client(String name) {
        return CredentialsPem.encode(clusterKeys.client(name));
    }

    @Override
    public Credentials administrator() {
        return CredentialsPem.encode(clusterKeys.authority());
    }

    @Override
    public void writeTo(Path directory) {
        List<StorageProvider.StorageLocation> outside = new ArrayList<>();
        try {
            AtomicDirectory.create(directory, initialBackup != null, draft -> {
                try {
                    writeParties(draft, directory.toAbsolutePath().normalize(), outside);
                } catch (IOException | RuntimeException e) {
                    outside.forEach(location -> StorageFormatter.abandon(location, e));
                    throw e;
                }
            });
            for (StorageProvider.StorageLocation location : outside) {
                StorageFormatter.finish(location);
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
    private void writeParties(Path draft, Path target, List<StorageProvider.StorageLocation> outside)
            throws IOException {
        for (int id : replicaIds()) {
            PartyIdentity identity = clusterKeys.replica(id);
            Path home = writeParty(draft.resolve("replica-" + id), identity);
            SettingsFile.write(home, Setting.Scope.REPLICA, settings);
            if (settings.memoryOnly()) {
                continue;
            }
            StorageProvider.StorageLocation last =
                    StoragePaths.of(identity.genesis(), id, settings, target.resolve("replica-" + id), null);
            StorageProvider.StorageLocation now = new StorageProvider.StorageLocation(
                    last.clusterId(),
                    id,
                    drafted(last.logDirectory(), target, draft),
                    drafted(last.checkpointDirectory(), target, draft));
            StorageProvider storage = DurabilityProviders.storage();
            if (last.logDirectory().startsWith(target)
                    && last.checkpointDirectory().startsWith(target)) {
                storage.format(now);
            } else {
                outside.add(last);
                StorageFormatter.format(storage, now);
            }
            if (initialBackup != null) {
                initialBackup.writeCheckpoint(storage, now);
            }
        }
        Path client = writeParty(draft.resolve("client"), clusterKeys.client(IdentityKeyUpdate.FIRST_CLIENT));
        SettingsFile.write(client, Setting.Scope.CLIENT, settings);
        Path admin = writeParty(draft.resolve("admin"), clusterKeys.authority());
        SettingsFile.write(admin, Setting.Scope.CLIENT, settings);
        // A replica that is added later takes its settings from here if its host has no other replica's directory.
        SettingsFile.write(Files.createDirectory(admin.resolve("replica")), Setting.Scope.REPLICA, settings);
    }

    /** Translates a path under the final directory to the same path under the draft. Other paths stay as they are. */
    private static Path drafted(Path path, Path target, Path draft) {
        return path.startsWith(target) ? draft.resolve(target.relativize(path)) : path;
    }

    private static Path writeParty(Path directory, PartyIdentity identity) throws IOException {
        CredentialsFile.write(Files.createDirectories(directory), identity);
        return directory;
    }
}
