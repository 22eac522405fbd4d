package io.quorate.kv;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.quorate.ServiceException;
import io.quorate.fuzz.Format;
import io.quorate.fuzz.Pieces;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The store's snapshot, and its requests with the records and counters that they read. */
public final class KeyValueFormats {
    /** A snapshot's reader believes a length of up to 1 MiB, and its writer has a buffer of 64 KiB. */
    public static final long FIXED_BYTES = 3 << 19;

    private static final int MOST_REQUESTS = 8;

    private KeyValueFormats() {}

    public static Format snapshot() throws IOException {
        DirectStore store = new DirectStore();
        byte[] empty = store.snapshot();
        sampleRequests().forEach(store::execute);
        return new Format(
                "key-value snapshot", KeyValueFormats::acceptsSnapshot, List.of(empty, store.snapshot()), FIXED_BYTES);
    }

    /** The pieces of an input are run on one store. */
    public static Format requests() {
        return new Format(
                "key-value requests",
                KeyValueFormats::acceptsRequests,
                List.of(Pieces.join(sampleRequests())),
                FIXED_BYTES);
    }

    public static List<byte[]> sampleRequests() {
        byte[] a = {'a'};
        byte[] b = {'b'};
        byte[] record = Records.encode(Map.of("field", a));
        return Stream.<Request>of(
                        new Request.Put(List.of(new Entry(a, record), new Entry(b, new byte[] {'7'}))),
                        new Request.Update(a, record),
                        new Request.Add(b, 1),
                        new Request.Get(a),
                        new Request.Scan(new byte[0], a, 10, 100),
                        new Request.Delete(new byte[] {'c'}),
                        new Request.Probe(1))
                .map(Request::encode)
                .toList();
    }

    private static boolean acceptsSnapshot(byte[] input) throws IOException {
        DirectStore store = new DirectStore();
        ByteArrayInputStream in = new ByteArrayInputStream(input);
        try {
            store.store.restore(in);
        } catch (IOException refused) {
            return false;
        }
        assertArrayEquals(Arrays.copyOf(input, input.length - in.available()), store.snapshot(), "the round trip");
        return true;
    }

    private static boolean acceptsRequests(byte[] input) throws IOException {
        DirectStore store = new DirectStore();
        boolean all = true;
        byte[] before = store.snapshot();
        for (byte[] payload : Pieces.split(input, MOST_REQUESTS)) {
            try {
                var unused = store.execute(payload);
            } catch (ServiceException refused) {
                assertArrayEquals(before, store.snapshot(), "a request that failed changed the store");
                all = false;
                continue;
            }
            Request request = Request.decode(payload);
            // A probe's padding is not kept.
            assertArrayEquals(payload, request instanceof Request.Probe ? payload : request.encode(), "the round trip");
            before = store.snapshot();
        }
        return all;
    }
}
