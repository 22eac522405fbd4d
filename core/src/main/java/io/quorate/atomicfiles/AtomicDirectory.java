package io.quorate.atomicfiles;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.quorate.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Creates a directory atomically. Wherever the process or the machine stops, the directory is either complete and
 * synced, or counts as absent.
 *
 * <p>The content is first written and synced in a draft directory. If the target does not exist, the draft becomes it
 * by one rename. A target that exists may be a mount point, which a rename cannot replace. In that case the draft lies
 * inside it, and its entries are moved up one by one while an {@link UnfinishedMarker} marker is present. Readers must call
 * {@link #requireFinished}, which refuses a marked directory.
 */
public final class AtomicDirectory {
    /** The name of the file that marks a directory as unfinished. */
    public static final String MARK = UnfinishedMarker.NAME;

    private static final String DRAFT = ".draft";

    /** The root of a fresh file system has this entry. */
    private static final String LOST_AND_FOUND = "lost+found";

    /** Writes a directory's content, and need not sync it. */
    public interface Writer {
        void writeTo(Path draft) throws IOException;
    }

    private AtomicDirectory() {}

    /** Whether the directory is missing or empty, or holds only what an unfinished attempt has left. */
    public static boolean isVacant(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            return !Files.exists(directory, NOFOLLOW_LINKS);
        }
        return firstStray(directory, UnfinishedMarker.in(directory).parts()).isEmpty();
    }

    /** Refuses a directory that is not {@linkplain #isVacant vacant}. */
    public static void requireVacant(Path directory) throws IOException {
        if (!isVacant(directory)) {
            throw occupied(directory);
        }
    }

    /** Whether an attempt to restore a backup there was cut short, or is still under way. */
    public static boolean isBeingRestored(Path directory) throws IOException {
        Path marked = Files.exists(directory) ? directory : workspaceBeside(directory);
        return Files.isDirectory(marked) && UnfinishedMarker.in(marked).restoring();
    }

    /** Refuses a directory that is unfinished, or is a part of one that is. */
    public static void requireFinished(Path directory) {
        Path own = directory.toAbsolutePath().normalize();
        for (Path marked : List.of(own, own.resolveSibling(""))) {
            if (Files.exists(marked.resolve(MARK))) {
                throw new ConfigurationException(marked + " is unfinished: the command that makes it was cut short,"
                        + " or still runs. Run that command again.");
            }
        }
    }

    /**
     * Makes the directory, which must be {@linkplain #isVacant vacant}. If the writer throws, nothing is left.
     *
     * @param restoring whether the content comes from a backup, so that nobody mistakes the remains for a new cluster's
     */
    public static void create(Path directory, boolean restoring, Writer writer) throws IOException {
        requireVacant(directory);
        boolean inPlace = Files.exists(directory);
        Path workspace = inPlace ? directory : workspaceBeside(directory);
        SyncedFiles.createDirectories(workspace);
        try (UnfinishedMarker mark = UnfinishedMarker.lock(workspace)) {
            List<String> parts = mark.read().parts();
            // Another attempt may have finished since the first look.
            if (inPlace ? firstStray(directory, parts).isPresent() : Files.exists(directory)) {
                mark.remove();
                throw occupied(directory);
            }
            try {
                clear(workspace, parts);
                mark.write(new UnfinishedMarker.Content(restoring, List.of()));
                Path draft = OwnerOnlyFiles.createDirectories(workspace.resolve(DRAFT));
                writer.writeTo(draft);
                OwnerOnlyFiles.restrictAll(draft);
                SyncedFiles.syncTree(draft);
                if (inPlace) {
                    parts = namesIn(draft);
                    mark.write(new UnfinishedMarker.Content(restoring, parts));
                    for (String part : parts) {
                        Files.move(draft.resolve(part), directory.resolve(part), ATOMIC_MOVE);
                    }
                    Files.delete(draft);
                } else {
                    SyncedFiles.rename(draft, directory.toAbsolutePath().normalize());
                }
            } catch (IOException | RuntimeException e) {
                abandon(workspace, parts, mark, e);
                throw e;
            }
            mark.remove();
        } finally {
            if (!inPlace && namesIn(workspace).isEmpty()) {
                Files.delete(workspace);
            }
        }
    }

    /** Deletes all that a directory holds. If that is cut short, the directory is left unfinished. */
    public static void empty(Path directory) throws IOException {
        try (UnfinishedMarker mark = UnfinishedMarker.lock(directory)) {
            List<String> parts = namesIn(directory).stream()
                    .filter(name -> !name.equals(MARK) && !name.equals(LOST_AND_FOUND))
                    .toList();
            mark.write(new UnfinishedMarker.Content(false, parts));
            clear(directory, parts);
            mark.remove();
        }
    }

    /**
     * Cleans up after a failed attempt. The thread's interrupt is cleared meanwhile, because it would make every sync
     * fail. If the clean-up fails, the marker stays.
     */
    private static void abandon(Path workspace, List<String> parts, UnfinishedMarker mark, Exception cause) {
        boolean interrupted = Thread.interrupted();
        try {
            clear(workspace, parts);
            mark.remove();
        } catch (IOException e) {
            cause.addSuppressed(e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Deletes the draft and the listed parts. Only actual entries of the directory are considered, so a marker cannot
     * cause the deletion of a path outside it.
     */
    private static void clear(Path workspace, List<String> parts) throws IOException {
        for (String name : namesIn(workspace)) {
            if (name.equals(DRAFT) || parts.contains(name)) {
                FileTrees.delete(workspace.resolve(name));
            }
        }
        SyncedFiles.syncDirectory(workspace);
    }

    /** Finds an entry that was not left by an unfinished attempt, and so must not be overwritten. */
    private static Optional<String> firstStray(Path directory, List<String> parts) throws IOException {
        List<String> names = namesIn(directory);
        Set<String> own = names.contains(MARK) ? Set.of(LOST_AND_FOUND, MARK, DRAFT) : Set.of(LOST_AND_FOUND);
        return names.stream()
                .filter(name -> !own.contains(name) && !parts.contains(name))
                .findFirst();
    }

    /**
     * Where the draft of a directory that does not exist yet is written. The name is always the same, so that the next
     * attempt finds and deletes what a killed one has left, including private keys.
     */
    private static Path workspaceBeside(Path directory) {
        Path own = directory.toAbsolutePath().normalize();
        return own.resolveSibling("." + own.getFileName() + MARK);
    }

    private static List<String> namesIn(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        }
    }

    /**
     * The error for a directory that is not vacant. It names an entry, because the one in the way may be a hidden file.
     */
    private static ConfigurationException occupied(Path directory) throws IOException {
        String reason = Files.isDirectory(directory)
                ? " is not empty"
                        + firstStray(directory, UnfinishedMarker.in(directory).parts())
                                .map(name -> ": it holds " + name)
                                .orElse("")
                : " is not a directory";
        return new ConfigurationException(directory + reason + ". Name a new or empty directory.");
    }
}
