package io.quorate.durability.backup;

import io.quorate.Service;
import io.quorate.protocol.limits.ProtocolLimits;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * Tests whether a snapshot belongs to a service, by letting the service restore at most its first MiB. A service
 * normally rejects another's snapshot at the very start, and the limit keeps a large state out of memory.
 */
final class SnapshotServiceCheck extends InputStream {
    private final InputStream in;
    private int left = ProtocolLimits.MIB;
    private boolean spent;

    private SnapshotServiceCheck(InputStream in) {
        this.in = in;
    }

    /**
     * Returns what the service threw. The result is empty if the service accepted the snapshot, or tried to read beyond
     * its first MiB.
     */
    static Optional<Throwable> objection(Service service, InputStream snapshot) {
        SnapshotServiceCheck trial = new SnapshotServiceCheck(snapshot);
        try {
            service.restore(trial);
            return Optional.empty();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            return trial.spent ? Optional.empty() : Optional.of(e);
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (left == 0) {
            spent = true;
            throw new IOException("The trial ends here");
        }
        int count = in.read(into, offset, Math.min(length, left));
        left -= Math.max(0, count);
        return count;
    }
}
