package io.quorate.execution.service;

import io.quorate.codec.ByteWriter;
import io.quorate.crypto.Digest;
import java.nio.ByteBuffer;
import java.util.Random;

/**
 * The random numbers that a service gets for one step. They are hashes of the batch's digest and the step's position,
 * so every replica draws the same ones. {@link Random}'s own generator is not used, because its 48 bits of state would
 * soon repeat a UUID.
 */
final class AgreedRandom extends Random {
    private final transient Digest batch;
    private final long position;
    private final transient ByteBuffer block = ByteBuffer.allocate(Digest.BYTES).position(Digest.BYTES);
    private long blocks;

    AgreedRandom(Digest batch, long position) {
        super(0);
        this.batch = batch;
        this.position = position;
    }

    @Override
    protected int next(int bits) {
        if (!block.hasRemaining()) {
            blocks++;
            Digest.of(writer -> writer.put(batch).putLong(position).putLong(blocks))
                    .encode(ByteWriter.into(block.clear()));
            block.flip();
        }
        return block.getInt() >>> (Integer.SIZE - bits);
    }
}
