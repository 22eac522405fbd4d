package io.quorate.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.fuzz.FuzzedFormat;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.membership.ViewAmendment;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewLookupPage;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSubject;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Every message, and the results and administrators' orders that messages carry. */
public final class MessageFormats {
    private MessageFormats() {}

    public static FuzzedFormat message() {
        List<byte[]> samples = MessageCodecTest.SAMPLES.stream()
                .map(message -> MessageCodec.of(message).toBytes())
                .toList();
        return new FuzzedFormat("message", MessageFormats::accepts, samples);
    }

    public static FuzzedFormat result() {
        return new FuzzedFormat(
                "result",
                FuzzedFormat.canonical(RequestResult::decode),
                List.of(RequestResult.failed("no").toBytes()));
    }

    public static FuzzedFormat order() {
        return new FuzzedFormat(
                "order",
                FuzzedFormat.canonical(IdentityKeyUpdate::decode),
                List.of(new IdentityKeyUpdate("ada", Digest.ZERO).toBytes()));
    }

    /** What a lookup route serves. */
    public static FuzzedFormat viewPage() {
        View view = ClusterFixture.ofFour().view;
        View next = new ViewAmendment.Enlist(new Member(7, "h", 1, Digest.ZERO, new byte[32]))
                .applyTo(view.withF(1))
                .renewed(1, 0);
        BatchHeader header = new BatchHeader(Digest.ZERO, 1, Digest.ZERO, 0, 0, List.of(), next);
        QuorumCertificate certificate =
                new QuorumCertificate(new VoteSubject(VoteSubject.Kind.ACCEPT, 0, 0, 1, header.digest()), List.of());
        String page = ViewLookupPage.write(new ViewChain(view, List.of(new ViewProof(header, certificate))), 0);
        FuzzedFormat.Check check = input -> {
            try {
                ViewLookupPage.read(new String(input, UTF_8))
                        .forEach(proof -> assertTrue(proof.view().leader(1) >= 0));
                return true;
            } catch (MalformedException refused) {
                return false;
            }
        };
        return new FuzzedFormat("view page", check, List.of(page.getBytes(UTF_8)));
    }

    public static FuzzedFormat change() {
        Stream<ViewAmendment> amendments = Stream.of(
                new ViewAmendment.Enlist(ClusterFixture.ofFour().view.members().get(0)),
                new ViewAmendment.Remove(1),
                new ViewAmendment.SetF(1),
                new ViewAmendment.Upgrade(2),
                new ViewAmendment.Weigh(new ViewAmendment.SetF(1), List.of(0, 2)),
                new ViewAmendment.None());
        return new FuzzedFormat(
                "amendment",
                FuzzedFormat.canonical(ViewAmendment::decode),
                amendments.map(ViewAmendment::toBytes).toList());
    }

    private static boolean accepts(byte[] frame) {
        Message message;
        try {
            message = MessageCodec.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException refused) {
            return false;
        }
        assertArrayEquals(frame, MessageCodec.of(message).toBytes(), "the round trip");
        // A bundle keeps its bytes, so the round trip says nothing of what execution will later read from them.
        if (message instanceof ClientMessage.Submit submit && submit.bundle() instanceof RequestBundle requests) {
            List<Integer> lengths = new ArrayList<>();
            requests.forEach((operation, payload) -> lengths.add(payload.length));
            assertEquals(requests.count(), lengths.size());
            assertEquals(requests.largestBytes(), lengths.stream().reduce(0, Math::max));
        }
        return true;
    }
}
