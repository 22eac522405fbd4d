package io.quorate.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.FaultModel;
import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.identity.PartyIdentity;
import io.quorate.identity.TestClusterKeys;
import io.quorate.membership.Genesis;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.transport.LoopbackTransports.Ear;
import io.quorate.transport.LoopbackTransports.Heard;
import io.quorate.transport.LoopbackTransports.Left;
import io.quorate.transport.LoopbackTransports.Link;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.handshake.HelloFrame.Purpose;
import io.quorate.transport.socket.NetworkPlatform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TransportTest {
    private static final Message SMALL = new ClientMessage.AskStatus(7);
    private static final Message PING = new PeerMessage.Ping(7);
    private static final Message FETCH_VIEWS = new TransferMessage.FetchViews(3);
    private static final NetworkPlatform BEST = NetworkPlatform.best();

    private final Ear zero = new Ear();
    private final Ear other = new Ear();

    /** Native and portable, each on one loop and on several. */
    static Stream<NetworkPlatform> platforms() {
        return Stream.of(0, 2)
                .flatMap(loops -> Stream.of(
                        new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), loops, BEST.resolver(), 1000),
                        new NetworkPlatform(false, false, loops, BEST.resolver(), 1000)));
    }

    private static ClientMessage.Read large(long id, int bytes) {
        byte[] payload = new byte[bytes];
        new Random(id).nextBytes(payload);
        return new ClientMessage.Read(id, 0, 0, List.of(payload));
    }

    static Message forward(int bytes) {
        List<ClientRequest> requests = List.of(new ClientRequest(RequestKind.COMMAND, new byte[bytes]));
        return new PeerMessage.Forward(RequestBundle.of(Digest.ZERO, null, new SessionId(1, 1), 1, 0, false, requests));
    }

    private static Message answer(ClientMessage.Read read) {
        return new ReplyMessage.Answers(read.id(), 0, 1, read.questions().get(0));
    }

    /** Reads until the replica closes the connection, and returns what it had sent. */
    static byte[] untilClosed(Socket socket) throws SocketTimeoutException {
        ByteArrayOutputStream heard = new ByteArrayOutputStream();
        try {
            socket.getInputStream().transferTo(heard);
        } catch (SocketTimeoutException e) {
            throw e;
        } catch (IOException reset) {
            return heard.toByteArray();
        }
        return heard.toByteArray();
    }

    @Test
    void aSpareLoopPreparesAClientsMessagesUntilOneWastesTheWork() throws Exception {
        List<String> threads = new CopyOnWriteArrayList<>();
        Ear preparing = new Ear() {
            @Override
            public boolean prepare(ClientConnectionId caller, Message message) {
                threads.add(Thread.currentThread().getName());
                return threads.size() < 2;
            }
        };
        try (LoopbackTransports rig =
                new LoopbackTransports(new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 2, BEST.resolver(), 1000))) {
            rig.replica(0, preparing);
            ClientTransport client = rig.client(rig.clusterKeys.client("alice"), other);
            other.next(Link.class);
            for (int i = 0; i < 4; i++) {
                client.loop().execute(() -> client.send(0, SMALL));
                preparing.next(Heard.class);
            }
            assertThat(threads).hasSize(2).noneMatch(name -> name.contains("ordering"));
        }
    }

    @ParameterizedTest
    @MethodSource("platforms")
    void peersLinkInAnyOrderAndAgainAfterARestart(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            ReplicaTransport one = rig.replica(1, other);
            for (int life = 0; life < 2; life++) {
                Ear ear = new Ear();
                ReplicaTransport first = rig.replica(0, ear);
                assertThat(ear.next(Link.class)).isEqualTo(new Link(1, true));
                assertThat(other.next(Link.class)).isEqualTo(new Link(0, true));
                one.send(0, PING);
                first.send(1, PING);
                assertThat(ear.next(Heard.class)).isEqualTo(new Heard(1, PING));
                assertThat(other.next(Heard.class)).isEqualTo(new Heard(0, PING));
                // The connection for bulk comes up unannounced, so this asks again as the protocol does.
                first.loop().every(10, () -> first.send(1, FETCH_VIEWS));
                assertThat(other.next(Heard.class)).isEqualTo(new Heard(0, FETCH_VIEWS));
                first.close();
                assertThat(other.next(Link.class)).isEqualTo(new Link(0, false));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("platforms")
    void framesOfEverySizeArriveWholeAndInOrderBothWays(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            ReplicaTransport replica = rig.replica(0, zero);
            ClientTransport client = rig.client(rig.clusterKeys.client("alice"), other);
            ClientConnectionId caller = zero.next(ClientConnectionId.class);
            assertThat(caller.identity()).isEqualTo("alice");
            other.next(Link.class);
            List<ClientMessage.Read> sent = IntStream.rangeClosed(0, 24)
                    .mapToObj(power -> large(power, 1 << (power * 7 % 25)))
                    .toList();
            client.loop().execute(() -> sent.forEach(message -> client.send(0, message)));
            sent.forEach(message -> replica.reply(caller, answer(message)));
            for (ClientMessage.Read message : sent) {
                assertThat(Digest.of(zero.next(Heard.class).message())).isEqualTo(Digest.of(message));
                assertThat(Digest.of(other.next(Heard.class).message())).isEqualTo(Digest.of(answer(message)));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("platforms")
    void whatAClientSendsJustBeforeClosingArrives(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            rig.replica(0, zero);
            ClientTransport client = rig.client(rig.clusterKeys.client("alice"), other);
            other.next(Link.class);
            client.loop().execute(() -> client.send(0, SMALL));
            client.close();
            assertThat(zero.next(Heard.class).message()).isEqualTo(SMALL);
            assertThat(zero.next(Left.class).caller().identity()).isEqualTo("alice");
        }
    }

    @ParameterizedTest
    @MethodSource("platforms")
    void aClientLearnsWhyItIsRefused(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            rig.replica(0, zero);
            PartyIdentity foreign =
                    TestClusterKeys.of(FaultModel.CRASH, rig.addresses).client("alice");
            rig.client(foreign, other);
            assertThat(other.next(ConnectFailure.class))
                    .matches(ConnectFailure::refused)
                    .matches(connectFailure -> connectFailure.reason().contains("another cluster"));
            Ear ear = new Ear();
            Genesis ours = rig.clusterKeys.authority().genesis();
            rig.client(new PartyIdentity(ours, foreign.certificate(), foreign.key(), new byte[0]), ear);
            assertThat(ear.next(ConnectFailure.class))
                    .matches(ConnectFailure::refused)
                    .matches(connectFailure -> connectFailure.reason().contains("rejects the certificate"));
            assertThat(zero.events).isEmpty();
        }
    }

    @ParameterizedTest
    @MethodSource("platforms")
    void aBadFrameCostsOnlyItsOwnConnection(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            rig.replica(0, zero);
            PartyIdentity alice = rig.clusterKeys.client("alice");
            Socket bystander = rig.greeted(alice, Purpose.CLIENT);
            ClientConnectionId caller = zero.next(ClientConnectionId.class);
            List<Encodable> bad = List.of(
                    writer -> writer.putBytes(new byte[] {(byte) 200}),
                    writer ->
                            writer.putBytes(Arrays.copyOf(MessageCodec.of(SMALL).toBytes(), 4)),
                    writer -> writer.putInt(ProtocolLimits.frameBytes(LoopbackTransports.MAX_REQUEST_BYTES) + 1),
                    writer -> writer.putInt(-1));
            for (Encodable bytes : bad) {
                Socket socket = rig.greeted(alice, Purpose.CLIENT);
                socket.getOutputStream().write(bytes.toBytes());
                untilClosed(socket);
                assertThat(zero.next(Left.class).caller()).isNotEqualTo(caller);
                LoopbackTransports.write(bystander, MessageCodec.of(SMALL));
                assertThat(zero.next(Heard.class)).isEqualTo(new Heard(caller, SMALL));
            }
        }
    }

    /** Bytes that were read before anything listened for them would leave the connection waiting for ever. */
    @Test
    void bytesThatArriveWhileAConnectionMovesToASpareLoopAreHeard() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(
                new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 2, BEST.resolver(), 3_600_000))) {
            rig.replica(0, zero);
            for (int i = 0; i < 500; i++) {
                try (Socket socket = rig.plain()) {
                    socket.getOutputStream().write(new byte[] {'n', 'o', ' ', 'T', 'L', 'S'});
                    untilClosed(socket);
                }
            }
            assertThat(zero.events).isEmpty();
        }
    }

    @Test
    void aFrameThatArrivesTogetherWithTheHelloIsHeard() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            PartyIdentity alice = rig.clusterKeys.client("alice");
            Encodable both =
                    writer -> writer.putBytes(new HelloFrame(alice.genesis().id(), Purpose.CLIENT).toBytes())
                            .putBytes(MessageCodec.of(SMALL).toBytes());
            rig.secured(alice).getOutputStream().write(both.toBytes());
            assertThat(zero.next(Heard.class).message()).isEqualTo(SMALL);
        }
    }

    @Test
    void aPeerThatSendsAMalformedFrameIsDroppedAndComesBack() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            Socket first = rig.greeted(rig.clusterKeys.replica(1), Purpose.ORDERING);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, true));
            LoopbackTransports.write(first, writer -> writer.putByte(200));
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, false));
            assertThat(zero.malformed).containsExactly(1);
            Socket second = rig.greeted(rig.clusterKeys.replica(1), Purpose.ORDERING);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, true));
            LoopbackTransports.write(second, MessageCodec.of(PING));
            assertThat(zero.next(Heard.class)).isEqualTo(new Heard(1, PING));
        }
    }

    @Test
    void aKeyThatHasLeftTheViewLosesItsLinksAndOpensOnlyAnIntroduction() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            ReplicaTransport first = rig.replica(0, zero);
            rig.replica(1, other);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, true));
            assertThat(other.next(Link.class)).isEqualTo(new Link(0, true));

            first.loop().execute(() -> first.link(List.of()));
            assertThat(other.next(Link.class)).isEqualTo(new Link(0, false));

            for (Purpose purpose : List.of(Purpose.ORDERING, Purpose.BULK, Purpose.CLIENT)) {
                assertThat(untilClosed(rig.greeted(rig.clusterKeys.replica(1), purpose)))
                        .isEmpty();
            }
            Socket visit = rig.greeted(rig.clusterKeys.replica(1), Purpose.INTRODUCTION);
            LoopbackTransports.write(visit, MessageCodec.of(FETCH_VIEWS));
            assertThat(untilClosed(visit))
                    .containsSequence(MessageCodec.of(FETCH_VIEWS).toBytes());
            assertThat(zero.events).isEmpty();
        }
    }

    @Test
    void nobodyIsHeardWithoutTheRightCertificateAndHello() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            PartyIdentity alice = rig.clusterKeys.client("alice");
            Digest genesis = alice.genesis().id();
            Socket plain = rig.plain();
            LoopbackTransports.write(plain, new HelloFrame(genesis, Purpose.CLIENT));
            untilClosed(plain);
            assertThat(untilClosed(rig.greeted(alice, Purpose.ORDERING))).isEmpty();
            assertThat(untilClosed(rig.greeted(rig.clusterKeys.replica(1), Purpose.CLIENT)))
                    .isEmpty();
            byte[] future = new HelloFrame(genesis, Purpose.CLIENT).toBytes();
            future[7]++;
            for (byte[] hello : List.of(future, new HelloFrame(Digest.ZERO, Purpose.CLIENT).toBytes())) {
                Socket socket = rig.secured(alice);
                LoopbackTransports.write(socket, writer -> writer.putRaw(hello));
                assertThat(untilClosed(socket)).endsWith(new HelloFrame(genesis, Purpose.CLIENT).toBytes());
            }
            assertThat(zero.events).isEmpty();
            assertThatThrownBy(() -> HelloFrame.read(ByteBuffer.wrap(future), genesis))
                    .hasMessage("it speaks wire format 3, and this release speaks 2");
            future[7] = 1;
            assertThatThrownBy(() -> HelloFrame.read(ByteBuffer.wrap(future), genesis))
                    .hasMessage("it speaks wire format 1, and this release speaks 2");
        }
    }

    @Test
    void silentConnectionsAreDroppedButIdleOnesStay() throws Exception {
        try (LoopbackTransports rig =
                new LoopbackTransports(new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 0, BEST.resolver(), 200))) {
            rig.replica(0, zero);
            rig.replica(1, other);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, true));
            Socket stalled = rig.plain();
            rig.greeted(rig.clusterKeys.replica(2), Purpose.ORDERING);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(2, true));
            assertThat(zero.next(Link.class)).isEqualTo(new Link(2, false));
            untilClosed(stalled);
            assertThat(zero.events).isEmpty();
        }
    }

    @Test
    void aNameThatResolvesOnlyLaterIsLinkedThen() throws Exception {
        AtomicBoolean known = new AtomicBoolean();
        CountDownLatch failures = new CountDownLatch(3);
        NetworkPlatform.Resolver resolver = host -> {
            if (host.equals("late.invalid") && !known.get()) {
                failures.countDown();
                throw new UnknownHostException(host);
            }
            return new InetAddress[] {InetAddress.getLoopbackAddress()};
        };
        try (LoopbackTransports rig = new LoopbackTransports(
                new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 0, resolver, 1000), "late.invalid")) {
            rig.replica(0, zero);
            rig.replica(1, other);
            failures.await();
            assertThat(zero.events).isEmpty();
            known.set(true);
            assertThat(zero.next(Link.class)).isEqualTo(new Link(1, true));
        }
    }

    @Test
    void aFullQueueDropsLargeFramesAndStillTakesSmallOnes() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            ReplicaTransport one = rig.replica(1, other);
            other.next(Link.class);
            int offered = 100;
            // Nothing leaves while this task holds the loop. Ever smaller frames fill the queue to its brim.
            one.loop().execute(() -> {
                for (int bytes = 1 << 20; bytes > 2048; bytes /= 16) {
                    Message message = forward(bytes);
                    IntStream.range(0, offered).forEach(i -> one.send(0, message));
                }
                IntStream.range(0, offered).forEach(i -> one.send(0, new PeerMessage.Ping(i)));
            });
            int largest = 0;
            int small = 0;
            while (small < offered) {
                Message message = zero.next(Heard.class).message();
                largest += message.encodedBytes() > 1 << 20 ? 1 : 0;
                small += message instanceof PeerMessage.Ping ? 1 : 0;
            }
            assertThat(largest).isBetween(64 + 16, offered - 1);
        }
    }
}
