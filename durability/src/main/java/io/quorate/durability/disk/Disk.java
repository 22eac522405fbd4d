package io.quorate.durability.disk;

import io.quorate.crypto.Digest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file operations that storage needs, so that a simulation can replace them. A file's bytes survive a power cut
 * once the file is synced, and its name once its directory is synced. Every exception names the file and the cause. Any
 * thread may call it.
 */
public interface Disk {
    /** The names in a directory, sorted; none if it is missing. */
    List<String> list(Path directory) throws IOException;

    /** Durably creates a directory and its parents, unless they exist. */
    void createDirectories(Path directory) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Opens a file for reading and writing, and creates it if it is missing. */
    DiskFile write(Path file) throws IOException;

    /** Opens a file for reading only. */
    DiskFile read(Path file) throws IOException;

    /** Atomically renames a file within its directory, replacing any file that has the new name. */
    void rename(Path from, Path to) throws IOException;

    /** Deletes a file, unless it is missing. */
    void delete(Path file) throws IOException;

    /**
     * Locks a file until the result is closed or the process ends.
     *
     * @param writing whether to create the file if it is missing, and keep readers out as well
     * @return null if somebody else holds the lock
     */
    @Nullable
    Closeable lock(Path file, boolean writing) throws IOException;

    /** A value that changes whenever unsynced bytes may have been lost, as at a reboot. */
    Digest bootId();

    /** A random number that no client can guess. */
    long randomLong();

    /** A buffer of the kind that this disk reads and writes without a copy. */
    ByteBuffer allocate(int bytes);
}
