package io.quorate.runtime;

import io.quorate.atomic.FileTrees;
import io.quorate.atomic.Synced;
import io.quorate.atomic.WholeDirectory;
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
final class NewStorage {
    private NewStorage() {}

    /**
     * Marks and formats the directories. One that holds files but no marker is left untouched, and formatting then
     * fails.
     */
    static void format(StorageProvider provider, StorageProvider.Place place) throws IOException {
        for (Path directory : directories(place)) {
            deleteRemains(directory);
        }
        if (WholeDirectory.isVacant(place.logDirectory()) && WholeDirectory.isVacant(place.checkpointDirectory())) {
            for (Path directory : directories(place)) {
                Synced.createDirectories(directory);
                Synced.name(Files.write(directory.resolve(WholeDirectory.MARK), new byte[0]));
            }
        }
        provider.format(place);
    }

    /**
     * Removes the markers. A replica also does this before it runs, in case the formatting command was killed just
     * before this step.
     */
    static void finish(StorageProvider.Place place) throws IOException {
        for (Path directory : directories(place)) {
            if (isMarked(directory)) {
                Synced.delete(directory.resolve(WholeDirectory.MARK));
            }
        }
    }

    /** Empties what a failed attempt has written. */
    static void abandon(StorageProvider.Place place, Exception cause) {
        try {
            for (Path directory : directories(place)) {
                deleteRemains(directory);
            }
            finish(place);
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
        return Files.exists(directory.resolve(WholeDirectory.MARK));
    }

    private static List<Path> directories(StorageProvider.Place place) {
        return List.of(place.logDirectory(), place.checkpointDirectory());
    }
}
