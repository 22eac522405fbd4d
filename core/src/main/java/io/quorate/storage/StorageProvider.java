package io.quorate.storage;

import io.quorate.crypto.Digest;
import java.nio.file.Path;

/** Opens storage on real files. The durability module supplies it through {@link java.util.ServiceLoader}. */
public interface StorageProvider {
    /** The replica that owns a storage, and its two directories, which may be on different disks. */
    record StorageLocation(Digest clusterId, int replica, Path logDirectory, Path checkpointDirectory) {}

    /**
     * Creates the empty log for a replica's very first start. Without it, the replica could not tell a new disk from a
     * lost one.
     *
     * @throws io.quorate.ConfigurationException if a directory holds anything or cannot be written
     */
    void format(StorageLocation location);

    /**
     * Locks the directories and recovers what they hold. A missing or empty log is a loss of votes.
     *
     * @param synced false for {@code log.mode=unsynced}, which survives a killed process but not a power cut
     * @throws io.quorate.ConfigurationException with nothing touched, if a directory is locked, has an unknown format
     *     or belongs to another cluster or replica
     */
    Storage open(StorageLocation location, boolean synced);
}
