package io.quorate.storage;

import io.quorate.crypto.Digest;
import java.nio.file.Path;

/** Storage on real files, which the durability module supplies through {@link java.util.ServiceLoader}. */
public interface StorageProvider {
    /** Whose storage it is, and where. The two directories may be on different disks. */
    record Place(Digest clusterId, int replica, Path logDirectory, Path checkpointDirectory) {}

    /**
     * Prepares a replica's very first start.
     *
     * @throws io.quorate.ConfigurationException if a directory holds anything or cannot be written
     */
    void format(Place place);

    /**
     * Locks the directories and recovers what they hold. A missing or empty log is a loss of votes.
     *
     * @param synced false for {@code log.mode=unsynced}, which survives a killed process but not a power cut
     * @throws io.quorate.ConfigurationException with nothing touched, if a directory is locked, has an unknown format
     *     or belongs to another cluster or replica
     */
    Storage open(Place place, boolean synced);
}
