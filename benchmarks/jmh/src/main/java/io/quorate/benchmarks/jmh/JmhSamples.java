package io.quorate.benchmarks.jmh;

import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Makes the requests, bundles and batches that the JMH benchmarks work on. */
final class JmhSamples {
    static final Digest CLUSTER = Digest.of(bytes(0, 8));

    private JmhSamples() {}

    static byte[] bytes(int seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static List<ClientRequest> requests(int count, int bytes) {
        return Collections.nCopies(count, new ClientRequest(RequestKind.COMMAND, bytes(1, bytes)));
    }

    /** Makes a bundle, which is hashed but not signed. */
    static Bundle bundle(List<ClientRequest> requests) {
        return RequestBundle.of(CLUSTER, null, new SessionId(1, 1), 0, 0, false, requests);
    }

    static Batch batch(long instance, Bundle bundle) {
        return new Batch(
                new BatchHeader(CLUSTER, instance, Digest.ZERO, 0, 0, List.of(bundle.digest()), null), List.of(bundle));
    }
}
