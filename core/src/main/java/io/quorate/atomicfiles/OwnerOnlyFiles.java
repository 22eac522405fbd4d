package io.quorate.atomicfiles;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates and restricts files and directories so that only their owner can use them, whatever the process's umask is.
 * They hold private keys and the service's data.
 */
public final class OwnerOnlyFiles {
    private static final Logger LOG = LoggerFactory.getLogger(OwnerOnlyFiles.class);
    private static final Set<PosixFilePermission> DIRECTORY = PosixFilePermissions.fromString("rwx------");
    private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");

    /**
     * Deep enough to reach {@code replica-ID/data/log/N.log} from a cluster's directory. Anything deeper is protected
     * by the directories above it.
     */
    private static final int DEPTH = 4;

    private static final int STICKY_BIT = 0x200;

    private OwnerOnlyFiles() {}

    /**
     * Opens a file. If that creates it, it is private from the first moment, so no other user can open it in between.
     */
    public static FileChannel open(Path file, OpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), attributes(file, FILE));
    }

    /** Creates an empty file, unless there is one. */
    public static Path createFile(Path file) throws IOException {
        open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE).close();
        return file;
    }

    /** Creates a directory, and those above it that are missing. One that exists is left as it is. */
    public static Path createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, attributes(directory, DIRECTORY));
            restrict(directory);
        }
        return directory;
    }

    /** Whether the permissions are POSIX's, and give the group and others nothing. */
    public static boolean isPrivate(Path path) throws IOException {
        return isPosix(path) && DIRECTORY.containsAll(Files.getPosixFilePermissions(path));
    }

    /**
     * Removes all access except the owner's. On a file system with access lists, as on Windows, new entries of a
     * directory inherit the restriction.
     */
    public static void restrict(Path path) throws IOException {
        if (isPosix(path)) {
            Set<PosixFilePermission> permissions = new HashSet<>(Files.getPosixFilePermissions(path));
            if (permissions.retainAll(DIRECTORY)) {
                Files.setPosixFilePermissions(path, permissions);
            }
            return;
        }
        AclFileAttributeView access = Files.getFileAttributeView(path, AclFileAttributeView.class);
        if (access == null) {
            throw new IOException("The file system of " + path + " cannot keep it from other users");
        }
        access.setAcl(List.of(AclEntry.newBuilder()
                .setType(AclEntryType.ALLOW)
                .setPrincipal(access.getOwner())
                .setPermissions(AclEntryPermission.values())
                .setFlags(
                        Files.isDirectory(path)
                                ? Set.of(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT)
                                : Set.of())
                .build()));
    }

    /**
     * Restricts a file, or a directory and its content, as far as this user is permitted to. Symbolic links below the
     * start are not followed. A file that belongs to another user or is mounted read-only is left as it is, with a
     * warning if everyone can read it.
     */
    public static void restrictAll(Path start) {
        if (Files.exists(start)) {
            restrictAll(start, DEPTH, true);
        }
    }

    /**
     * Restricts those entries of a directory whose names are Quorate's own, and the directory itself only if it holds
     * nothing else. A setting may name a directory that others use too, such as {@code /tmp} or an application's home.
     */
    public static void restrictOwn(Path directory, Predicate<String> isOwn) throws IOException {
        if (!Files.isDirectory(directory)) {
            return;
        }
        List<Path> entries;
        try (Stream<Path> listed = Files.list(directory)) {
            entries = listed.filter(entry -> !entry.endsWith("lost+found")).toList();
        }
        List<Path> own = entries.stream()
                .filter(entry -> isOwn.test(entry.getFileName().toString()))
                .toList();
        if (own.size() == entries.size() && !isForAllUsers(directory)) {
            restrictAll(directory);
        } else {
            own.stream().filter(entry -> !Files.isSymbolicLink(entry)).forEach(OwnerOnlyFiles::restrictAll);
        }
    }

    private static void restrictAll(Path path, int depth, boolean reachable) {
        try {
            boolean open = !tryToRestrict(path) && reachable && isOpenToAll(path);
            if (open && Files.isRegularFile(path) && Files.size(path) > 0) {
                LOG.warn("Every user can read {}, and this one may not change that", path);
            }
            if (depth > 0 && Files.isDirectory(path)) {
                try (Stream<Path> entries = Files.list(path)) {
                    entries.filter(entry -> !Files.isSymbolicLink(entry))
                            .forEach(entry -> restrictAll(entry, depth - 1, open));
                }
            }
        } catch (IOException | UncheckedIOException e) {
            // It has just been deleted, or it is another user's and closed to this one, as lost+found is.
        }
    }

    private static boolean tryToRestrict(Path path) {
        try {
            restrict(path);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isOpenToAll(Path path) throws IOException {
        return !isPosix(path)
                || Files.getPosixFilePermissions(path)
                        .contains(
                                Files.isDirectory(path)
                                        ? PosixFilePermission.OTHERS_EXECUTE
                                        : PosixFilePermission.OTHERS_READ);
    }

    private static boolean isForAllUsers(Path path) throws IOException {
        return Files.isDirectory(path)
                && path.getFileSystem().supportedFileAttributeViews().contains("unix")
                && ((int) Files.getAttribute(path, "unix:mode") & STICKY_BIT) != 0;
    }

    private static FileAttribute<?>[] attributes(Path path, Set<PosixFilePermission> permissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(permissions)}
                : new FileAttribute<?>[0];
    }

    static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
