package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.transport.LoopbackTransports.Ear;
import io.quorate.transport.LoopbackTransports.Heard;
import io.quorate.transport.LoopbackTransports.Link;
import io.quorate.transport.socket.NetworkPlatform;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class DialingTest {
    private static final long HEAP_BYTES = 1L << 30;
    private static final InetAddress[] LOOPBACK = {InetAddress.getLoopbackAddress()};
    private static final NetworkPlatform FINDING = NetworkPlatform.best().resolvingWith(host -> LOOPBACK);

    private final Ear zero = new Ear();
    private final Ear one = new Ear();

    /** Sends on both connections until the other end has heard each, as the protocol would. */
    private static void assertReaches(ReplicaTransport from, int to, Ear ear) throws InterruptedException {
        for (Message message : new Message[] {new PeerMessage.Ping(1), new TransferMessage.FetchViews(1)}) {
            from.loop().every(10, () -> from.send(to, message));
            Message heard = ear.next(Heard.class).message();
            while (!heard.equals(message)) {
                heard = ear.next(Heard.class).message();
            }
        }
    }

    @Test
    void theLowerIdLinksWithAPeerThatCannotFindIt() throws Exception {
        NetworkPlatform lost = FINDING.resolvingWith(host -> {
            if (host.equals("peer.invalid")) {
                throw new UnknownHostException(host);
            }
            return LOOPBACK;
        });
        try (LoopbackTransports rig = new LoopbackTransports(FINDING, "peer.invalid")) {
            ReplicaTransport higher = rig.replica(1, one, lost, HEAP_BYTES);
            for (int life = 0; life < 2; life++) {
                Ear ear = new Ear();
                ReplicaTransport lower = rig.replica(0, ear);
                assertThat(ear.next(Link.class)).isEqualTo(new Link(1, true));
                assertReaches(higher, 0, ear);
                lower.close();
            }
        }
    }

    @RepeatedTest(3)
    void twoThatDialEachOtherAtOnceEndWithALink() throws Exception {
        // Each replica has two dialers for each of two peers, and all eight are let go together.
        AtomicInteger waiting = new AtomicInteger();
        CompletableFuture<Boolean> together = new CompletableFuture<>();
        NetworkPlatform gated = FINDING.resolvingWith(host -> {
            if (host.equals("peer.invalid") && (waiting.incrementAndGet() < 8 || !together.complete(true))) {
                together.join();
            }
            return LOOPBACK;
        });
        try (LoopbackTransports rig = new LoopbackTransports(gated, "peer.invalid")) {
            ReplicaTransport lower = rig.replica(0, zero);
            ReplicaTransport higher = rig.replica(1, one);
            assertReaches(lower, 1, one);
            assertReaches(higher, 0, zero);
        }
    }
}
