package io.quorate.testkit.simulation.world;

/**
 * The simulated time that each kind of work takes, as a fixed part in microseconds and a part in nanoseconds for each
 * byte. The figures are those of one core of the machine on which the project is measured.
 *
 * <p>Work keeps the thread that does it busy. Within a task the replica's clock shows the work done so far, and the
 * task's messages leave when that work is over. Threads do not compete for cores.
 */
public enum WorkCost {
    /** Encoding and encrypting a frame. */
    SEND(5, 1.25),
    /** Decrypting and decoding a frame, and hashing its bundles. */
    RECEIVE(5, 1.9),
    /** A frame's time on its link, which carries ten gigabits a second. */
    CARRY(0, 0.8),
    SIGN(33, 0),
    VERIFY(83, 0),
    /** One call of the service: reading the request, and making and hashing the result. */
    EXECUTE(1, 1.7),
    /** Encoding and hashing the whole state, or reading it back. */
    SNAPSHOT(20, 2.5),
    /** Writing to a recycled log segment, and syncing it. */
    SYNC_LOG(150, 0.6),
    /**
     * Writing a new file, and syncing it and its directory. Its bytes are costly already, so the byte weight does not
     * apply.
     */
    SYNC_FILE(680, 5.9);

    private final int fixedMicros;
    private final double nanosPerByte;

    WorkCost(int fixedMicros, double nanosPerByte) {
        this.fixedMicros = fixedMicros;
        this.nanosPerByte = nanosPerByte;
    }

    long micros(long bytes, int byteWeight) {
        return fixedMicros + (long) (bytes * nanosPerByte * (this == SYNC_FILE ? 1 : byteWeight) / 1000);
    }
}
