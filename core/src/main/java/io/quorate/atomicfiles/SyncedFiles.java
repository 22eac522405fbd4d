package io.quorate.atomicfiles;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * File operations that are atomic and durable. A power cut never leaves one half done, and cannot undo it once the
 * method has returned. Each syncs the parent directory too, because syncing a file does not make its name durable.
 */
public final class SyncedFiles {
    private SyncedFiles() {}

    /** Creates or replaces a file with this text. */
    public static void write(Path file, String text) throws IOException {
        publish(Files.writeString(OwnerOnlyFiles.createFile(draftOf(file)), text), file);
    }

    /** Copies a file with its permissions, and replaces any file at the target. The two may be on different disks. */
    public static void copy(Path from, Path to) throws IOException {
        publish(Files.copy(from, draftOf(to), REPLACE_EXISTING, COPY_ATTRIBUTES), to);
    }

    /** Renames a file or directory whose content has been synced. */
    public static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, ATOMIC_MOVE);
        syncParent(to);
    }

    public static void delete(Path file) throws IOException {
        if (Files.deleteIfExists(file)) {
            syncParent(file);
        }
    }

    /** Makes a directory, and those above it that are missing. */
    public static void createDirectories(Path directory) throws IOException {
        Path parent = directory.toAbsolutePath().getParent();
        if (parent != null && !Files.isDirectory(directory)) {
            createDirectories(parent);
            OwnerOnlyFiles.createDirectories(directory);
            syncDirectory(parent);
        }
    }

    /** Syncs the parent directory, which makes the creation, renaming or deletion of this path durable. */
    public static void syncParent(Path path) throws IOException {
        syncDirectory(path.toAbsolutePath().resolveSibling("."));
    }

    /**
     * Syncs a directory's list of entries. On systems other than POSIX a directory cannot be opened, so this does
     * nothing there.
     */
    static void syncDirectory(Path directory) throws IOException {
        if (OwnerOnlyFiles.isPosix(directory)) {
            force(directory);
        }
    }

    /** Syncs a directory and everything in it. */
    static void syncTree(Path root) throws IOException {
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
                    syncDirectory(path);
                } else {
                    force(path);
                }
            }
        }
    }

    private static void publish(Path draft, Path file) throws IOException {
        force(draft);
        rename(draft, file);
    }

    /** The temporary file's name is always the same, so that the next attempt replaces what a killed one has left. */
    private static Path draftOf(Path file) {
        return file.resolveSibling(file.getFileName() + ".new");
    }

    private static void force(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, OwnerOnlyFiles.isPosix(path) ? READ : WRITE)) {
            channel.force(true);
        }
    }
}
