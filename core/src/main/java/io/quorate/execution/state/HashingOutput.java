package io.quorate.execution.state;

import io.quorate.crypto.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;

/** Counts and hashes the bytes that pass through it. It buffers them, because services write many small fields. */
public final class HashingOutput extends OutputStream {
    private final OutputStream out;
    private final MessageDigest hash = Digest.sha256();
    private final byte[] block = new byte[16 * 1024];
    private int filled;
    private long bytes;

    public HashingOutput(OutputStream out) {
        this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
        if (filled == block.length) {
            drain();
        }
        block[filled++] = (byte) value;
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
        if (length > block.length - filled) {
            drain();
        }
        if (length > block.length) {
            pass(source, offset, length);
        } else {
            System.arraycopy(source, offset, block, filled, length);
            filled += length;
        }
    }

    public long bytes() {
        return bytes + filled;
    }

    /** Passes on the buffered bytes, and returns the digest of all. Nothing may be written afterwards. */
    public Digest finish() throws IOException {
        drain();
        return Digest.finish(hash);
    }

    private void drain() throws IOException {
        pass(block, 0, filled);
        filled = 0;
    }

    private void pass(byte[] source, int offset, int length) throws IOException {
        hash.update(source, offset, length);
        out.write(source, offset, length);
        bytes += length;
    }
}
