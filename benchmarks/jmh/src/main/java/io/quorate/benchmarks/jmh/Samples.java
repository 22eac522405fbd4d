package io.quorate.benchmarks.jmh;

import io.quorate.chain.Batch;
import io.quorate.chain.BatchHeader;
import io.quorate.chain.Bundle;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Makes the requests, bundles and batches that the JMH benchmarks work on. */
final class Samples {
    static final Digest CLUSTER = Digest.of(bytes(0, 8));

    private Samples() {}

    static byte[] bytes(int seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static List<Request> requests(int count, int bytes) {
        return Collections.nCopies(count, new Request(Operation.COMMAND, bytes(1, bytes)));
    }

    /** Makes a bundle, which is hashed but not signed. */
    static Bundle bundle(List<Request> requests) {
        return Requests.of(CLUSTER, null, new SessionId(1, 1), 0, 0, false, requests);
    }

    static Batch batch(long instance, Bundle bundle) {
        return new Batch(
                new BatchHeader(CLUSTER, instance, Digest.ZERO, 0, 0, List.of(bundle.digest()), null), List.of(bundle));
    }
}
