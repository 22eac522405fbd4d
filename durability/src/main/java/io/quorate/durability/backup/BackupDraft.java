package io.quorate.durability.backup;

import static java.util.Objects.requireNonNull;

import io.quorate.ConfigurationException;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.durability.disk.RealDisk;
import io.quorate.execution.state.LibraryState;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * A backup file that is being written under a temporary name. It gets its real name only when it is complete and
 * synced, and never replaces an existing file. Closing it before that leaves nothing behind.
 */
final class BackupDraft implements Closeable {
    private final Path target;
    private final Path directory;
    private final BackupHeader blank;
    private final long stateOffset;
    private final Path path;
    private final FileChannel file;

    BackupDraft(Path target, Digest clusterId, String service) throws IOException {
        this.target = target;
        blank = BackupHeader.blank(clusterId, service);
        stateOffset = blank.toBytes().length;
        if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
            throw taken();
        }
        directory = requireNonNull(target.toAbsolutePath().getParent());
        try {
            // Only the owner may read a temporary file.
            path = Files.createTempFile(directory, "quorate-", ".partial");
        } catch (IOException e) {
            throw new ConfigurationException(
                    directory + (Files.isDirectory(directory) ? " cannot be written: " + e : " is not a directory."),
                    e);
        }
        try {
            file = FileChannel.open(path, StandardOpenOption.WRITE);
        } catch (IOException e) {
            Files.delete(path);
            throw e;
        }
    }

    /**
     * Discards what was written, and returns a stream for the state from its start. The stream is unbuffered and needs
     * no closing.
     */
    OutputStream rewrite() throws IOException {
        return Channels.newOutputStream(file.truncate(0).position(stateOffset));
    }

    InputStream read() throws IOException {
        return new BufferedInputStream(
                Channels.newInputStream(FileChannel.open(path).position(stateOffset)), BackupFile.BUFFER_BYTES);
    }

    BackupHeader publish(Digest state) throws IOException {
        BackupHeader header;
        try (InputStream in = read()) {
            header = blank.describing(LibraryState.read(in), file.size() - stateOffset, state);
        } catch (MalformedException e) {
            throw new ConfigurationException("This release cannot read the replicas' state: " + e.getMessage(), e);
        }
        Channels.newOutputStream(file.position(0)).write(header.toBytes());
        file.force(true);
        file.close();
        try {
            name();
        } catch (FileAlreadyExistsException e) {
            throw taken();
        }
        Files.deleteIfExists(path);
        new RealDisk().syncDirectory(directory);
        return header;
    }

    /**
     * Gives the file its real name. A link is tried first, because it cannot replace a file that has appeared
     * meanwhile. Not every file system has links.
     */
    private void name() throws IOException {
        try {
            Files.createLink(target, path);
        } catch (IOException | UnsupportedOperationException e) {
            Files.move(path, target);
        }
    }

    private ConfigurationException taken() {
        return new ConfigurationException(target + " exists, and a backup replaces nothing. Choose another name.");
    }

    @Override
    public void close() throws IOException {
        try {
            file.close();
        } finally {
            Files.deleteIfExists(path);
        }
    }
}
