package io.quorate.tuples;

import static io.quorate.tuples.Pattern.ANY;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.quorate.Client;
import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.fuzz.MultipartInput;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.service.TupleSpaceService;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleReply;
import io.quorate.tuples.wire.TupleRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The tuple space's snapshot, requests and answers. */
public final class TupleFormats {
    /** A snapshot's reader believes a record's length of just over 1 MiB. */
    private static final long FIXED_BYTES = 2 << 20;

    private static final int MOST_REQUESTS = 8;

    private TupleFormats() {}

    public static FuzzedFormat snapshot() {
        SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
        byte[] empty = cluster.snapshot();
        Client client = cluster.client("ada");
        for (byte[] request : samples()) {
            var unused = client.submit(request); // One stays parked.
        }
        cluster.administer(
                new TupleRequest.SetAccess("bob", SpaceAccess.none().read("s").write("*").grants).toBytes());
        return new FuzzedFormat(
                "tuple snapshot",
                FuzzedFormat.stable(TupleFormats::restored),
                List.of(empty, cluster.snapshot()),
                FIXED_BYTES);
    }

    /** The pieces of an input are run on one service. */
    public static FuzzedFormat requests() {
        return new FuzzedFormat(
                "tuple requests",
                TupleFormats::acceptsRequests,
                List.of(
                        MultipartInput.join(samples()),
                        MultipartInput.join(List.of(
                                new TupleRequest.SetAccess(
                                                "bob", SpaceAccess.none().read("s").grants)
                                        .toBytes(),
                                new TupleRequest.ListAccess("*").toBytes()))),
                FIXED_BYTES);
    }

    public static FuzzedFormat answer() {
        TupleReply sample = new TupleReply(
                true, List.of(new TupleReply.OperationResult(true, 1, List.of(Tuple.of("a", 1.5).bytes))));
        return new FuzzedFormat("tuple answer", TupleFormats::acceptsAnswer, List.of(sample.toBytes()));
    }

    private static List<byte[]> samples() {
        Pattern pairs = Pattern.of(ANY, ANY);
        Terms terms = Terms.PLAIN.ttl(Duration.ofSeconds(1)).endingWithSession().readers("ada");
        return Stream.<TupleRequest>of(
                        new TupleRequest.DefineSpace("s", true, SpaceRules.OPEN.withTriggers(SpaceRules.RENAME).rules),
                        new TupleRequest.RunOperations(
                                "s",
                                List.of(
                                        Operation.out(Tuple.of("/a", true), terms).op,
                                        Operation.cas(Pattern.of(1), Tuple.of("/a/é", new byte[2]), terms).op,
                                        Operation.replace(pairs, Tuple.of("/b", 1.5), Terms.PLAIN).op)),
                        new TupleRequest.Await(
                                "s", 1, 1000, TupleOperation.search(TupleOperation.Kind.BORROW, pairs.bytes, 500)),
                        new TupleRequest.Await("s", 2, 1000, Operation.inp(Pattern.of(7)).op),
                        new TupleRequest.Cancel(3),
                        new TupleRequest.DeleteSpace("t"),
                        new TupleRequest.ListSpaces())
                .map(TupleRequest::toBytes)
                .toList();
    }

    private static byte[] restored(byte[] snapshot) throws IOException {
        TupleSpaceService service = new TupleSpaceService();
        service.restore(new ByteArrayInputStream(snapshot));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        service.snapshot(out);
        return out.toByteArray();
    }

    private static boolean acceptsRequests(byte[] input) throws IOException {
        SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
        Client client = cluster.client("ada");
        boolean all = true;
        for (byte[] payload : MultipartInput.split(input, MOST_REQUESTS)) {
            byte[] before = cluster.snapshot();
            Throwable failure =
                    client.submit(payload).handle((answer, thrown) -> thrown).getNow(null);
            if (failure instanceof DeniedException
                    && String.valueOf(failure.getMessage()).startsWith("Only the administrator")) {
                failure = catchThrowable(() -> cluster.administer(payload));
            }
            if (failure != null) {
                assertFalse(String.valueOf(failure.getMessage()).startsWith("The service threw"), failure::toString);
                assertArrayEquals(before, cluster.snapshot(), "a request that failed changed the state");
                all = false;
            }
        }
        assertArrayEquals(cluster.snapshot(), restored(cluster.snapshot()), "the round trip");
        return all;
    }

    private static boolean acceptsAnswer(byte[] input) {
        try {
            assertArrayEquals(input, TupleReply.decode(input).toBytes(), "the round trip");
            return true;
        } catch (QuorateException refused) {
            return false;
        }
    }
}
