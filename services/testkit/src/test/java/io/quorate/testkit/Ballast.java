package io.quorate.testkit;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A counter whose snapshot is large enough to need several chunks. One of its commands stops the replica. */
final class Ballast implements Service {
    static final byte[] POISON = {'p'};
    static final byte[] POSITION = {'#'};
    static final int BYTES = 3_000_000;

    private final Tally tally = new Tally();
    private final Runnable onPoison;

    Ballast() {
        this(() -> {
            throw new StackOverflowError();
        });
    }

    Ballast(Runnable onPoison) {
        this.onPoison = onPoison;
    }

    @Override
    public byte[] execute(Command command) {
        if (Arrays.equals(command.payload(), POISON)) {
            onPoison.run();
        }
        return Arrays.equals(command.payload(), POSITION)
                ? ByteBuffer.allocate(Long.BYTES).putLong(command.position()).array()
                : tally.execute(command);
    }

    @Override
    public byte[] query(Query query) {
        return tally.query(query);
    }

    @Override
    public boolean mayBackUp(String caller) {
        return true;
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        out.write(ballast());
        tally.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        if (!Arrays.equals(in.readNBytes(BYTES), ballast())) {
            throw new IOException("the ballast has shifted");
        }
        tally.restore(in);
    }

    private static byte[] ballast() {
        byte[] bytes = new byte[BYTES];
        for (int i = 0; i < BYTES; i++) {
            bytes[i] = (byte) (i % 251);
        }
        return bytes;
    }
}
