package io.quorate.runtime.directory;

import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.FileTrees;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.storage.StorageProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Formats the directories of a replica's log and checkpoints so that an interrupted attempt can be repeated.
 *
 * <p>These directories may be on other disks than the cluster's directory, so they cannot appear by an atomic rename.
 * Instead each holds a marker file while it is first written. No replica has ever run on a marked directory, so the
 * next attempt may safely empty it.
 */
public final class StorageFormatter {
    private StorageFormatter() {}

    /**
     * Marks and formats the directories. One that holds files but no marker is left untouched, and formatting then
     * fails.
     */
    public static void format(StorageProvider provider, StorageProvider.StorageLocation location) throws IOException {
        for (Path directory : directories(location)) {
            deleteRemains(directory);
        }
        if (AtomicDirectory.isVacant(location.logDirectory())
                && AtomicDirectory.isVacant(location.checkpointDirectory())) {
            for (Path directory : directories(location)) {
                SyncedFiles.createDirectories(directory);
                SyncedFiles.syncParent(Files.write(directory.resolve(AtomicDirectory.MARK), new byte[0]));
            }
        }
        provider.format(location);
    }

    /**
     * Removes the markers. A replica also does this before it runs, in case the formatting command was killed just
     * before this step.
     */
    public static void finish(StorageProvider.StorageLocation location) throws IOException {
        for (Path directory : directories(location)) {
            if (isMarked(directory)) {
                SyncedFiles.delete(directory.resolve(AtomicDirectory.MARK));
            }
        }
    }

    /** Empties what a failed attempt has written. */
    static void abandon(StorageProvider.StorageLocation location, Exception cause) {
        try {
            for (Path directory : directories(location)) {
                deleteRemains(directory);
            }
            finish(location);
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
    }

    /** Only the kinds of file that formatting and restoring write are deleted, whatever else has been put there. */
    private static void deleteRemains(Path directory) throws IOException {
        if (isMarked(directory)) {
            try (Stream<Path> entries = Files.list(directory)) {
                for (Path entry : entries.toList()) {
                    if (entry.getFileName().toString().matches("lock|\\d{20}\\.\\w+")) {
                        FileTrees.delete(entry);
                    }
                }
            }
        }
    }

    private static boolean isMarked(Path directory) {
        return Files.exists(directory.resolve(AtomicDirectory.MARK));
    }

    private static List<Path> directories(StorageProvider.StorageLocation location) {
        return List.of(location.logDirectory(), location.checkpointDirectory());
    }
}
