package io.quorate.durability.files.checkpoints;

import io.quorate.durability.disk.Disk;
import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;

/** Reads a checkpoint's state from its file. Each block's checksum is verified before any of its bytes is returned. */
final class CheckpointBlockInput extends InputStream {
    private final Path path;
    private final FileHeader header;
    private final long stateBytes;
    private final DiskFile file;
    private final ByteBuffer block;

    /** The offset in the state of the first byte after the buffered block. */
    private long next;

    CheckpointBlockInput(Disk disk, Path path, FileHeader header, long stateBytes, long offset) throws IOException {
        if (offset < 0 || offset > stateBytes) {
            throw new EOFException(path + " holds " + stateBytes + " bytes of state, and has no byte " + offset);
        }
        this.path = path;
        this.header = header;
        this.stateBytes = stateBytes;
        this.next = offset;
        int bytes = (int) Math.min(stateBytes, CheckpointFile.BLOCK_BYTES) + CheckpointFile.CHECKSUM_BYTES;
        this.block = ByteBuffer.allocate(bytes).limit(0);
        this.file = disk.read(path);
    }

    @Override
    public int read() throws IOException {
        return fill() ? block.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, into.length);
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, block.remaining());
        block.get(into, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        if (block.hasRemaining() || next == stateBytes) {
            return block.hasRemaining();
        }
        int skipped = (int) (next % CheckpointFile.BLOCK_BYTES);
        int bytes = (int) Math.min(CheckpointFile.BLOCK_BYTES, stateBytes - (next - skipped));
        long offset = CheckpointFile.blockOffset(next);
        // Read through a duplicate, so that the block stays empty if the read or the checksum fails.
        ByteBuffer unchecked = block.duplicate().clear().limit(bytes + CheckpointFile.CHECKSUM_BYTES);
        file.read(unchecked, offset);
        if (unchecked.hasRemaining() || header.checksum(offset, unchecked.slice(0, bytes)) != unchecked.getInt(bytes)) {
            throw new IOException(path + " is damaged or gone in the block at byte " + offset);
        }
        block.limit(bytes).position(skipped);
        next += block.remaining();
        return true;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
