package io.quorate.fleet.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.atomicfiles.OwnerOnlyFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.OptionalLong;

/**
 * A replica's {@code replica.pid}. The replica writes it once it listens, and keeps it locked for as long as it lives.
 * The number counts only while that lock is held, so a file left by a crash, a reboot or a copy misleads nobody.
 */
public final class PidFile implements Closeable {
    private static final String NAME = "replica.pid";
    private static final int MAX_BYTES = 20;

    private final Path path;
    private final FileChannel channel;

    private PidFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    /** Publishes this process's id. The file appears already locked and written. */
    public static PidFile claim(Path directory) throws IOException {
        Path path = directory.resolve(NAME);
        Path draft = directory.resolve(NAME + ".new");
        FileChannel channel = OwnerOnlyFiles.open(draft, CREATE, WRITE, TRUNCATE_EXISTING);
        try {
            channel.lock();
            channel.write(UTF_8.encode(ProcessHandle.current().pid() + "\n"));
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
            return new PidFile(path, channel);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** The id of the process that runs the replica, if one does. */
    static OptionalLong holder(Path directory) throws IOException {
        Path path = directory.resolve(NAME);
        try (FileChannel channel = FileChannel.open(path, READ);
                FileLock free = channel.tryLock(0, Long.MAX_VALUE, true)) {
            if (free != null) {
                return OptionalLong.empty();
            }
            byte[] text = Channels.newInputStream(channel).readNBytes(MAX_BYTES);
            return OptionalLong.of(Long.parseLong(new String(text, UTF_8).strip()));
        } catch (NoSuchFileException e) {
            return OptionalLong.empty();
        } catch (NumberFormatException e) {
            throw new IOException("A replica is running, but its " + path + " has been overwritten.", e);
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(path);
        }
    }
}
