package io.quorate;

import java.util.Map;

/** The digests of the replicas' whole states at one instance. */
public interface Audit {
    /** The instance after which the digests were taken. */
    long instance();

    /** Whether the replicas that answered all gave the same digest. */
    boolean agree();

    /** Each answering replica's digest in hexadecimal, by ascending id. */
    Map<Integer, String> digests();
}
