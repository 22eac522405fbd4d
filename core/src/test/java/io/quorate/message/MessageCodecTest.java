package io.quorate.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.protocol.batch.BatchHeader;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RejoinBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.ClusterFixture;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.SignedVote;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSubject;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MessageCodecTest {
    static final List<Message> SAMPLES = samples();

    private static List<Message> samples() {
        ClusterFixture cluster = ClusterFixture.ofFour();
        Ledger ledger = new Ledger(cluster.view, 0);
        SessionId session = cluster.session(ledger, "ada");
        Digest digest = ledger.head();
        RequestBundle requests = cluster.requests(session, 0, "one", "");
        Bundle rejoin = RejoinBundle.of(digest, ClusterFixture.key(1), 1, 0, digest);
        Decision decision = cluster.decide(ledger, requests, cluster.open("bob"), rejoin);
        QuorumCertificate proof = decision.certificate();
        BatchHeader header = new BatchHeader(digest, 2, digest, 0, 5, List.of(digest), cluster.view.renewed(2, 1));
        List<ViewProof> views = List.of(new ViewProof(header, proof));
        PeerMessage.StopData report =
                new PeerMessage.StopData(0, 1, proof, null, proof.votes().get(0));
        SignedVote vote = new SignedVote(proof.subject(), proof.votes().get(0));
        return List.of(
                new PeerMessage.Position(digest, ParticipationState.LEARNING, 1, 2, 3, true, false),
                new PeerMessage.Founding(digest, List.of(digest)),
                new PeerMessage.History(proof),
                new PeerMessage.Propose(1, 2, header, decision.batch().bundles()),
                new PeerMessage.Ballot(proof.subject(), new byte[64]),
                new PeerMessage.Stops(proof),
                report,
                new PeerMessage.Sync(0, 1, List.of(report)),
                new PeerMessage.Forward(rejoin),
                new PeerMessage.FetchBatch(1, digest, List.of(digest)),
                new PeerMessage.BatchParts(header, List.of(requests, cluster.announcement(1, 2, 3))),
                new PeerMessage.Marks(digest, List.of(new PeerMessage.Mark(1, digest))),
                new TransferMessage.FetchDecisions(Reader.EXECUTION, 1, 2),
                new TransferMessage.Decisions(Reader.ORDERING, 2, List.of(decision)),
                new TransferMessage.FetchViews(1),
                new TransferMessage.Views(views),
                new TransferMessage.FetchOffers(1),
                new TransferMessage.Offers(views, 1, List.of(new TransferMessage.Offer(digest, 9, proof))),
                new TransferMessage.FetchChunk(digest, 4),
                new TransferMessage.Chunk(digest, 4, new byte[3]),
                new ClientMessage.Submit(requests, 1, true),
                new ClientMessage.AskAgain(session, 1),
                new ClientMessage.Read(1, 2, 3, List.of(new byte[2], new byte[0])),
                new ClientMessage.AskLate(session, 1, true),
                new ReplyMessage.LateReply(session, new RequestSlot(1, 2), new ResultContent.Whole(new byte[5])),
                new ClientMessage.Direct(1, new byte[2]),
                new ReplyMessage.DirectReply(1, RequestResult.failed("no")),
                new ClientMessage.AskStatus(1),
                new ClientMessage.AskAudit(1, 2),
                new ReplyMessage.Notice(digest, 1, true, 1024, 1L << 28, true),
                new ReplyMessage.Opened(digest, session),
                new ReplyMessage.Expired(session),
                new ReplyMessage.Reply(session, 1, 2, new ResultContent.Whole(new byte[5])),
                ReplyMessage.Answers.of(1, 2, List.of(new ResultContent.Digested(digest))),
                new ReplyMessage.StatusReport(
                        1,
                        ParticipationState.VOTING,
                        2,
                        3,
                        4,
                        5,
                        6,
                        7,
                        "né",
                        List.of(new Equivocation(vote, vote)),
                        true,
                        List.of(new RoundTrip(8, 9)),
                        new MemoryAndClockStatus(1, 2, 3, 4, 5, 6, List.of("full", "")),
                        "org.example.Bank"),
                new ReplyMessage.Tentative(
                        new VoteSubject(VoteSubject.Kind.ACCEPT, 1, 2, 3, Digest.ZERO),
                        new SessionId(1, 2),
                        3,
                        new ResultContent.Whole(new byte[5])),
                new PeerMessage.Ping(-1),
                new PeerMessage.Pong(-1, 2),
                new PeerMessage.Testimony(vote),
                new PeerMessage.Accusation(new Equivocation(vote, vote)),
                new ReplyMessage.AuditReport(1, digest, 2));
    }

    @Test
    void everyTypeOfMessageComesBackAsItWasSent() throws MalformedException {
        List<Class<?>> types = Arrays.stream(Message.class.getPermittedSubclasses())
                .<Class<?>>flatMap(family -> Arrays.stream(family.getPermittedSubclasses()))
                .toList();
        assertThat(SAMPLES.stream().<Class<?>>map(Message::getClass)).containsExactlyInAnyOrderElementsOf(types);
        for (Message message : SAMPLES) {
            Message decoded =
                    MessageCodec.decode(ByteBuffer.wrap(MessageCodec.of(message).toBytes()));
            assertThat(decoded).usingRecursiveComparison().isEqualTo(message);
        }
    }

    @Test
    void aFrameThatIsCutOrExtendedIsMalformed() {
        for (Message message : SAMPLES) {
            byte[] frame = MessageCodec.of(message).toBytes();
            IntStream.rangeClosed(0, frame.length + 1)
                    .filter(length -> length != frame.length)
                    .forEach(length -> assertThatThrownBy(
                                    () -> MessageCodec.decode(ByteBuffer.wrap(Arrays.copyOf(frame, length))))
                            .isInstanceOf(MalformedException.class));
        }
    }

    /** So no two frames mean the same, and no bytes make a decoder throw anything else. */
    @Property(tries = 20_000, seed = "1")
    void anAlteredFrameIsMalformedOrIsItsOwnEncoding(@ForAll long seed) {
        Random random = new Random(seed);
        byte[] frame =
                MessageCodec.of(SAMPLES.get(random.nextInt(SAMPLES.size()))).toBytes();
        for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
            frame[random.nextInt(frame.length)] = (byte) (random.nextBoolean() ? 0xff : random.nextInt());
        }
        Message decoded;
        try {
            decoded = MessageCodec.decode(ByteBuffer.wrap(frame));
        } catch (MalformedException refused) {
            return;
        }
        assertThat(MessageCodec.of(decoded).toBytes()).isEqualTo(frame);
    }
}
