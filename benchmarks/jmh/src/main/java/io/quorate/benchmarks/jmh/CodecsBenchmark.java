package io.quorate.benchmarks.jmh;

import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.vote.VoteSubject;
import java.nio.ByteBuffer;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;

/**
 * Measures encoding and decoding a vote, and a bundle of 100 requests of 100 bytes each. Both directions include
 * hashing the bundle.
 */
public class CodecsBenchmark extends JmhDefaults {
    private final Message vote = new PeerMessage.Ballot(
            new VoteSubject(VoteSubject.Kind.WRITE, 0, 0, 1, JmhSamples.CLUSTER), JmhSamples.bytes(1, 64));
    private final List<ClientRequest> requests = JmhSamples.requests(100, 100);
    private final ByteBuffer frame = ByteBuffer.allocateDirect(1 << 16);
    private final ByteBuffer voteFrame = copy(encodeVote());
    private final ByteBuffer bundleFrame = copy(encodeBundle());

    @Benchmark
    public ByteBuffer encodeVote() {
        return encode(vote);
    }

    @Benchmark
    public Message decodeVote() throws MalformedException {
        return MessageCodec.decode(voteFrame.rewind());
    }

    @Benchmark
    public ByteBuffer encodeBundle() {
        return encode(new ClientMessage.Submit(JmhSamples.bundle(requests), 0, false));
    }

    @Benchmark
    public Message decodeBundle() throws MalformedException {
        return MessageCodec.decode(bundleFrame.rewind());
    }

    private ByteBuffer encode(Message message) {
        MessageCodec.of(message).encode(ByteWriter.into(frame.clear()));
        return frame.flip();
    }

    private static ByteBuffer copy(ByteBuffer frame) {
        return ByteBuffer.allocateDirect(frame.remaining()).put(frame);
    }
}
