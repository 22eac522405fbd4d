package io.quorate;

import java.util.Map;

/**
 * The result of {@link Client#audit}: a digest of each replica's whole state, taken after the same batch. Digests that
 * differ show a faulty replica or a nondeterministic service.
 */
public interface Audit {
    /** The instance after which the digests were taken. */
    long instance();

    /** Whether the replicas that answered all gave the same digest. */
    boolean agree();

    /** Each answering replica's digest in hexadecimal, by ascending id. */
    Map<Integer, String> digests();
}
