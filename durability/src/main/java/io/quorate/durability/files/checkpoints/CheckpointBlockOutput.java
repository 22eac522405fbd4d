package io.quorate.durability.files.checkpoints;

import io.quorate.durability.disk.DiskFile;
import io.quorate.durability.files.format.FileHeader;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a checkpoint's state in blocks that each end in a checksum. After one failure every later call fails too.
 * Closing it does nothing, because the draft owns the file.
 */
final class CheckpointBlockOutput extends OutputStream {
    /**
     * The file is synced in steps of this size, because a sync of the log may have to wait for all unsynced data on its
     * disk.
     */
    private static final int SYNC_STEP_BYTES = 2 * ProtocolLimits.MIB;

    private final DiskFile file;
    private final FileHeader header;
    private final ByteBuffer block = ByteBuffer.allocate(CheckpointFile.BLOCK_BYTES + CheckpointFile.CHECKSUM_BYTES);
    private long writtenBytes;
    private boolean ended;
    private @Nullable IOException failure;

    CheckpointBlockOutput(DiskFile file, FileHeader header) {
        this.file = file;
        this.header = header;
    }

    @Override
    public void write(int value) throws IOException {
        requireOpen();
        block.put((byte) value);
        if (block.position() == CheckpointFile.BLOCK_BYTES) {
            writeBlock();
        }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        requireOpen();
        for (int done = 0; done < length; ) {
            int part = Math.min(length - done, CheckpointFile.BLOCK_BYTES - block.position());
            block.put(bytes, offset + done, part);
            done += part;
            if (block.position() == CheckpointFile.BLOCK_BYTES) {
                writeBlock();
            }
        }
    }

    /** Writes the last block, and returns the length of the state. */
    long end() throws IOException {
        requireSound();
        if (!ended && block.position() > 0) {
            writeBlock();
        }
        ended = true;
        return writtenBytes;
    }

    private void writeBlock() throws IOException {
        int bytes = block.position();
        long offset = CheckpointFile.blockOffset(writtenBytes);
        try {
            file.write(
                    block.putInt(header.checksum(offset, block.slice(0, bytes))).flip(), offset);
            block.clear();
            writtenBytes += bytes;
            if (writtenBytes % SYNC_STEP_BYTES == 0) {
                file.sync();
            }
        } catch (IOException e) {
            // The service may swallow the exception, and the incomplete state must still never be published.
            failure = e;
            throw e;
        }
    }

    private void requireOpen() throws IOException {
        requireSound();
        if (ended) {
            throw new IOException("The writing of this checkpoint has ended");
        }
    }

    private void requireSound() throws IOException {
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
    }
}
