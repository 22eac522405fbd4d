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
 * Marks the directories of a log and of checkpoints while they are first written, since they may lie on other disks
 * than any draft. No replica has ever run on a marked directory, so the next attempt may empty it.
 */
final class NewStorage {
    private NewStorage() {}

    /** A directory that holds something and has no mark is left alone, and formatting it then fails. */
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

    /** Takes the marks away. A replica does this too before it runs, in case the command was killed just too early. */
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
