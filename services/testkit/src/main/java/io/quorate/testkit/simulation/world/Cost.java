package io.quorate.testkit.simulation.world;

/** What each kind of work takes on one core of the machine that the project is measured on. */
public enum Cost {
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
    /** Writing to a segment of the log that is used again, and syncing it. */
    SYNC_LOG(150, 0.6),
    /** Writing a new file, and syncing it and its directory. Its bytes are dear enough without a weight. */
    SYNC_FILE(680, 5.9);

    private final int fixedMicros;
    private final double nanosPerByte;

    Cost(int fixedMicros, double nanosPerByte) {
        this.fixedMicros = fixedMicros;
        this.nanosPerByte = nanosPerByte;
    }

    long micros(long bytes, int byteWeight) {
        return fixedMicros + (long) (bytes * nanosPerByte * (this == SYNC_FILE ? 1 : byteWeight) / 1000);
    }
}
