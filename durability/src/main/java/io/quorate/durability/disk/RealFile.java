package io.quorate.durability.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;

/** A {@link DiskFile} over a file channel. Its exceptions name the file, which the channel's own do not. */
final class RealFile implements DiskFile {
    /**
     * Heap buffers are moved in steps of this size. The JDK copies them through a direct buffer as large as the call,
     * and the thread keeps that buffer.
     */
    private static final int HEAP_STEP_BYTES = 256 * 1024;

    private final Path path;
    private final FileChannel channel;

    RealFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    static IOException failure(String action, Path path, IOException cause) {
        String why = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        return new IOException("Cannot " + action + " " + path + ": " + why, cause);
    }

    @Override
    public long size() throws IOException {
        try {
            return channel.size();
        } catch (IOException e) {
            throw failure("measure", path, e);
        }
    }

    @Override
    public void read(ByteBuffer into, long offset) throws IOException {
        try {
            for (long at = offset; into.hasRemaining(); ) {
                int count = channel.read(step(into), at);
                if (count < 0) {
                    return;
                }
                into.position(into.position() + count);
                at += count;
            }
        } catch (IOException e) {
            throw failure("read", path, e);
        }
    }

    @Override
    public void write(ByteBuffer from, long offset) throws IOException {
        try {
            for (long at = offset; from.hasRemaining(); ) {
                int count = channel.write(step(from), at);
                from.position(from.position() + count);
                at += count;
            }
        } catch (IOException e) {
            throw failure("write", path, e);
        }
    }

    private static ByteBuffer step(ByteBuffer buffer) {
        int bytes = buffer.isDirect() ? buffer.remaining() : Math.min(buffer.remaining(), HEAP_STEP_BYTES);
        return buffer.slice(buffer.position(), bytes);
    }

    @Override
    public void truncate(long size) throws IOException {
        try {
            channel.truncate(size);
        } catch (IOException e) {
            throw failure("truncate", path, e);
        }
    }

    @Override
    public void sync() throws IOException {
        try {
            channel.force(false);
        } catch (IOException e) {
            throw failure("sync", path, e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
