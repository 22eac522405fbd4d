package io.quorate.kv;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.Step;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.kv.wire.KvRequest;
import io.quorate.testkit.SoloCluster;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The store's snapshot, and its requests with the records and counters that they read. */
public final class KeyValueFormats {
    /** A snapshot's reader believes a length of up to 1 MiB, and its writer has a buffer of 64 KiB. */
    public static final long FIXED_BYTES = 3 << 19;

    private static final int MOST_REQUESTS = 8;

    private KeyValueFormats() {}

    public static FuzzedFormat snapshot() {
        List<byte[]> samples = List.of(
                new KvTestStore().cluster.snapshot(),
                KeyValueStoreTest.lived(1).cluster.snapshot(),
                afterAClockJump(),
                afterRestores());
        return new FuzzedFormat("key-value snapshot", KeyValueFormats::acceptsSnapshot, samples, FIXED_BYTES);
    }

    /** A snapshot of the version in which each change has its age beside its date. */
    private static byte[] afterAClockJump() {
        KvTestStore store = new KvTestStore();
        store.client("ann").put("a", "before");
        store.cluster.jumpClocks(Duration.ofDays(365));
        store.client("ann").put("a", "ahead");
        store.cluster.jumpClocks(Duration.ofDays(-365));
        store.client("ann").put("a", "after");
        return store.cluster.snapshot();
    }

    /** A snapshot of the version that lists skipped revisions: here one between two changes, and one after the last. */
    private static byte[] afterRestores() {
        KvTestStore store = new KvTestStore();
        for (long position : List.of(1000L, 2000L)) {
            store.client("ann").put("a", "before " + position);
            store.cluster.service().onRestoredCluster((Step) Proxy.newProxyInstance(
                    Step.class.getClassLoader(), new Class<?>[] {Step.class}, (step, method, none) -> position));
        }
        return store.cluster.snapshot();
    }

    /** The pieces of an input are run on one store, as the administrator's so that none is denied. */
    public static FuzzedFormat requests() {
        byte[] retention = sampleRequests().get(0);
        List<byte[]> samples = sampleRequests().stream()
                .map(request -> MultipartInput.join(List.of(retention, request)))
                .filter(input -> assertDoesNotThrow(() -> acceptsRequests(input)))
                .toList();
        return new FuzzedFormat("key-value requests", KeyValueFormats::acceptsRequests, samples, FIXED_BYTES);
    }

    public static List<byte[]> sampleRequests() {
        Random random = new Random(1);
        return IntStream.range(0, KvSampleRequests.KINDS)
                .mapToObj(kind -> KvSampleRequests.ofKind(kind, random).encode())
                .toList();
    }

    private static boolean acceptsSnapshot(byte[] input) throws IOException {
        KeyValueStore store = new KeyValueStore();
        ByteArrayInputStream in = new ByteArrayInputStream(input);
        try {
            store.restore(in);
        } catch (IOException refused) {
            return false;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        store.snapshot(out);
        assertArrayEquals(Arrays.copyOf(input, input.length - in.available()), out.toByteArray(), "the round trip");
        return true;
    }

    private static boolean acceptsRequests(byte[] input) throws IOException {
        SoloCluster<KeyValueStore> cluster = new KvTestStore().cluster;
        Client client = cluster.client("ann");
        boolean all = true;
        byte[] before = cluster.snapshot();
        for (byte[] payload : MultipartInput.split(input, MOST_REQUESTS)) {
            try {
                KvRequest request = KvRequest.decode(payload);
                assertArrayEquals(payload, request.encode(), "the round trip");
                // The administrator's call would wait for a watch's answer.
                var unused = request instanceof KvRequest.Watch ? client.submit(payload) : cluster.administer(payload);
                before = cluster.snapshot();
            } catch (QuorateException refused) {
                assertFalse(refused.getMessage().contains("java."), "an exception escaped the store");
                assertArrayEquals(before, cluster.snapshot(), "a request that failed changed the store");
                all = false;
            }
        }
        assertTrue(acceptsSnapshot(before), "the store's own snapshot");
        return all;
    }
}
