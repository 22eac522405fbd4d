package io.quorate.atomicfiles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.quorate.ConfigurationException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The file {@code .unfinished}, which marks a directory that is being written or whose writing was cut short.
 *
 * <p>It lists the entries that the next attempt may delete, so that a user's own files are never deleted. The writer
 * holds a lock on it, which keeps two attempts apart and is released if the process dies.
 */
final class UnfinishedMarker implements Closeable {
    static final String NAME = ".unfinished";

    private static final String FORMAT = "format=1";
    private static final String RESTORING = "restoring";
    private static final String PART = "part=";
    private static final int MOST_BYTES = 1 << 20;

    /**
     * The marker's content. A torn write may leave {@code parts} incomplete. That is safe, because no part is moved
     * into the directory until the marker has been synced.
     */
    record Content(boolean restoring, List<String> parts) {
        static final Content NOTHING = new Content(false, List.of());

        static Content decode(byte[] bytes) {
            List<String> lines = new String(bytes, UTF_8).lines().toList();
            if (lines.stream().anyMatch(line -> line.matches("format=\\d+") && !line.equals(FORMAT))) {
                throw new ConfigurationException(
                        "A file " + NAME + " has an unknown format; this release reads " + FORMAT + ".");
            }
            return new Content(
                    lines.contains(RESTORING),
                    lines.stream()
                            .filter(line -> line.startsWith(PART))
                            .map(line -> line.substring(PART.length()))
                            .toList());
        }

        byte[] encode() {
            StringBuilder text = new StringBuilder(FORMAT + "\n" + (restoring ? RESTORING + "\n" : ""));
            parts.forEach(part -> text.append(PART).append(part).append('\n'));
            return text.toString().getBytes(UTF_8);
        }
    }

    private final Path file;
    private final FileChannel channel;

    private UnfinishedMarker(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Reads a directory's mark without locking it. */
    static Content in(Path directory) throws IOException {
        try (InputStream in = Files.newInputStream(directory.resolve(NAME))) {
            return Content.decode(in.readNBytes(MOST_BYTES));
        } catch (NoSuchFileException e) {
            return Content.NOTHING;
        }
    }

    /**
     * Creates and locks a directory's marker, or takes over that of an attempt which has ended. It throws if another
     * attempt still runs.
     */
    static UnfinishedMarker lock(Path directory) throws IOException {
        Path file = directory.resolve(NAME);
        FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE);
        boolean locked = false;
        try {
            // An attempt that has just finished has deleted the file that was opened here.
            locked = channel.tryLock() != null && Files.exists(file);
        } catch (OverlappingFileLockException e) {
            // The other attempt is in this JVM.
        } finally {
            if (!locked) {
                channel.close();
            }
        }
        if (!locked) {
            throw new ConfigurationException("Another command is writing " + directory + ". Wait for it to end.");
        }
        return new UnfinishedMarker(file, channel);
    }

    Content read() throws IOException {
        return Content.decode(Channels.newInputStream(channel.position(0)).readNBytes(MOST_BYTES));
    }

    void write(Content content) throws IOException {
        channel.truncate(0);
        for (ByteBuffer bytes = ByteBuffer.wrap(content.encode()); bytes.hasRemaining(); ) {
            channel.write(bytes);
        }
        channel.force(true);
        SyncedFiles.syncParent(file);
    }

    /** Deletes the marker, after making every change to the directory's entries durable. */
    void remove() throws IOException {
        SyncedFiles.syncParent(file);
        SyncedFiles.delete(file);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
