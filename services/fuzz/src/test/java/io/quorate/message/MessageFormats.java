package io.quorate.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.chain.BatchHeader;
import io.quorate.chain.Certificate;
import io.quorate.chain.Fixture;
import io.quorate.chain.Order;
import io.quorate.chain.Requests;
import io.quorate.chain.Subject;
import io.quorate.chain.ViewChain;
import io.quorate.chain.ViewPage;
import io.quorate.chain.ViewProof;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.fuzz.Format;
import io.quorate.membership.Amendment;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Every message, and the results and administrators' orders that messages carry. */
public final class MessageFormats {
    private MessageFormats() {}

    public static Format message() {
        List<byte[]> samples = FramesTest.SAMPLES.stream()
                .map(message -> Frames.of(message).toBytes())
                .toList();
        return new Format("message", MessageFormats::accepts, samples);
    }

    public static Format result() {
        return new Format(
                "result",
                Format.canonical(Result::decode),
                List.of(Result.failed("no").toBytes()));
    }

    public static Format order() {
        return new Format("order", Format.canonical(Order::decode), List.of(new Order("ada", Digest.ZERO).toBytes()));
    }

    /** What a lookup route serves. */
    public static Format viewPage() {
        View view = Fixture.ofFour().view;
        View next = new Amendment.Enlist(new Member(7, "h", 1, Digest.ZERO, new byte[32]))
                .applyTo(view.withF(1))
                .renewed(1, 0);
        BatchHeader header = new BatchHeader(Digest.ZERO, 1, Digest.ZERO, 0, 0, List.of(), next);
        Certificate certificate =
                new Certificate(new Subject(Subject.Kind.ACCEPT, 0, 0, 1, header.digest()), List.of());
        String page = ViewPage.write(new ViewChain(view, List.of(new ViewProof(header, certificate))), 0);
        Format.Check check = input -> {
            try {
                ViewPage.read(new String(input, UTF_8))
                        .forEach(proof -> assertTrue(proof.view().leader(1) >= 0));
                return true;
            } catch (MalformedException refused) {
                return false;
            }
        };
        return new Format("view page", check, List.of(page.getBytes(UTF_8)));
    }

    public static Format change() {
        Stream<Amendment> amendments = Stream.of(
                new Amendment.Enlist(Fixture.ofFour().view.members().get(0)),
                new Amendment.Remove(1),
                new Amendment.SetF(1),
                new Amendment.Upgrade(2),
                new Amendment.Weigh(new Amendment.SetF(1), List.of(0, 2)),
                new Amendment.None());
        return new Format(
                "amendment",
                Format.canonical(Amendment::decode),
                amendments.map(Amendment::toBytes).toList());
    }

    private static boolean accepts(byte[] frame) {
        Message message;
        try {
            message = Frames.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(frame, Frames.of(message).toBytes(), "the round trip");
        // A bundle keeps its bytes, so the round trip says nothing of what execution will later read from them.
        if (message instanceof ClientMessage.Submit submit && submit.bundle() instanceof Requests requests) {
            List<Integer> lengths = new ArrayList<>();
            requests.forEach((operation, payload) -> lengths.add(payload.length));
            assertEquals(requests.count(), lengths.size());
            assertEquals(requests.largestBytes(), lengths.stream().reduce(0, Math::max));
        }
        return true;
    }
}
