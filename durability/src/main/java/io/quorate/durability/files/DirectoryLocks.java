package io.quorate.durability.files;

import io.quorate.ConfigurationException;
import io.quorate.durability.disk.Disk;
import io.quorate.storage.StorageProvider.StorageLocation;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Locks an empty file in each of a replica's directories, so that no second process can use them at the same time. */
final class DirectoryLocks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryLocks.class);
    private static final String NAME = "lock";

    private final Disk disk;
    private final List<Path> directories;
    private final Map<Path, Closeable> held = new LinkedHashMap<>();

    DirectoryLocks(Disk disk, StorageLocation location) {
        this.disk = disk;
        this.directories = Stream.of(location.logDirectory(), location.checkpointDirectory())
                .distinct()
                .toList();
    }

    List<Path> directories() {
        return directories;
    }

    /** Locks the directories that already have a lock file. This changes nothing on the disk. */
    void takeExisting(boolean writing) throws IOException {
        for (Path directory : directories) {
            if (disk.list(directory).contains(NAME)) {
                take(directory, writing);
            }
        }
    }

    /** Creates and locks the remaining directories, and returns whether there were any. */
    boolean takeMissing() throws IOException {
        int before = held.size();
        for (Path directory : directories) {
            if (!held.containsKey(directory)) {
                disk.createDirectories(directory);
                take(directory, true);
            }
        }
        return held.size() > before;
    }

    private void take(Path directory, boolean writing) throws IOException {
        Closeable lock = disk.lock(directory.resolve(NAME), writing);
        if (lock == null) {
            throw new ConfigurationException(
                    directory + " is locked: a replica or another command is using it. Stop that one first.");
        }
        held.put(directory, lock);
    }

    @Override
    public void close() {
        held.forEach((directory, lock) -> {
            try {
                lock.close();
            } catch (IOException e) {
                LOG.warn("Cannot unlock {}: {}", directory, e.toString());
            }
        });
        held.clear();
    }
}
