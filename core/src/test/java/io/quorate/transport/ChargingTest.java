package io.quorate.transport;

import static io.quorate.transport.TransportTest.untilClosed;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.MetricsProbe;
import io.quorate.identity.PartyIdentity;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.transport.LoopbackTransports.Ear;
import io.quorate.transport.LoopbackTransports.Heard;
import io.quorate.transport.LoopbackTransports.Left;
import io.quorate.transport.LoopbackTransports.Link;
import io.quorate.transport.handshake.HelloFrame;
import io.quorate.transport.handshake.HelloFrame.Purpose;
import io.quorate.transport.socket.NetworkPlatform;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a peer or an identity can make a replica's transport hold, decode and deliver. */
class ChargingTest {
    private static final String PLATFORMS = "io.quorate.transport.TransportTest#platforms";
    private static final NetworkPlatform BEST = NetworkPlatform.best();
    private static final long SMALL_HEAP_BYTES = 256L * ProtocolLimits.MIB;
    private static final long PAUSE_MILLIS = 500;

    private static final Message STATUS = new ClientMessage.AskStatus(7);
    private static final Message PING = new PeerMessage.Ping(7);
    private static final Message FETCH_OFFERS = new TransferMessage.FetchOffers(0);
    private static final Message REPLY = new ReplyMessage.DirectReply(7, null);

    private final Ear zero = new Ear();
    private final Ear other = new Ear();

    private static Socket welcomed(LoopbackTransports rig, PartyIdentity identity, Purpose purpose) throws Exception {
        Socket socket = rig.greeted(identity, purpose);
        DataInputStream in = new DataInputStream(socket.getInputStream());
        in.skipNBytes(in.readInt());
        return socket;
    }

    private static long millisSince(long startNanos) {
        // The transport's clock counts whole milliseconds, so a pause may end up to one early.
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) + 1;
    }

    @Test
    void eachKindOfConnectionTakesOnlyItsOwnMessages() throws Exception {
        record Wrong(Purpose purpose, Message message) {}
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            PartyIdentity alice = rig.clusterKeys.client("alice");
            for (Wrong wrong : List.of(
                    new Wrong(Purpose.BULK, PING),
                    new Wrong(Purpose.BULK, STATUS),
                    new Wrong(Purpose.ORDERING, FETCH_OFFERS),
                    new Wrong(Purpose.ORDERING, REPLY),
                    new Wrong(Purpose.CLIENT, PING),
                    new Wrong(Purpose.CLIENT, FETCH_OFFERS),
                    new Wrong(Purpose.CLIENT, REPLY))) {
                PartyIdentity sender = wrong.purpose() == Purpose.CLIENT ? alice : rig.clusterKeys.replica(1);
                Socket socket = welcomed(rig, sender, wrong.purpose());
                LoopbackTransports.write(socket, MessageCodec.of(wrong.message()));
                untilClosed(socket);
                assertThat(zero.events).as("%s", wrong).noneMatch(Heard.class::isInstance);
            }
            assertThat(zero.malformed)
                    .containsExactly(1, 1, 1, 1, MetricsProbe.CLIENTS, MetricsProbe.CLIENTS, MetricsProbe.CLIENTS);
            Socket visit = welcomed(rig, alice, Purpose.INTRODUCTION);
            LoopbackTransports.write(visit, MessageCodec.of(STATUS));
            assertThat(untilClosed(visit)).as("an echo").isEmpty();
        }
    }

    @Test
    void aClientTakesOnlyReplies() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            ReplicaTransport replica = rig.replica(0, zero);
            rig.client(rig.clusterKeys.client("alice"), other);
            ClientConnectionId caller = zero.next(ClientConnectionId.class);
            replica.reply(caller, PING);
            replica.reply(caller, REPLY);
            assertThat(other.next(Link.class).up()).isTrue();
            assertThat(other.next(Object.class)).isEqualTo(new Link(0, false));
        }
    }

    @Test
    void aMessageWithoutRoomIsMeasuredAndNeverEncoded() throws Exception {
        AtomicInteger walks = new AtomicInteger();
        PeerMessage counted = new PeerMessage.Founding(Digest.ZERO, new AbstractList<>() {
            @Override
            public Digest get(int index) {
                walks.addAndGet(index == 0 ? 1 : 0);
                return Digest.ZERO;
            }

            @Override
            public int size() {
                return 100_000;
            }
        });
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            ReplicaTransport one = rig.replica(1, other);
            other.next(Link.class);
            // Nothing leaves while this task holds the loop.
            CompletableFuture.runAsync(
                            () -> {
                                Message large = TransportTest.forward(ProtocolLimits.MIB);
                                IntStream.range(0, 100).forEach(i -> one.send(0, large));
                                one.send(0, counted);
                                one.broadcast(counted);
                            },
                            one.loop())
                    .get();
            assertThat(walks).hasValue(2);
        }
    }

    @ParameterizedTest
    @MethodSource(PLATFORMS)
    void aPauseHoldsBothConnectionsOfAPeerAndItsNextOnes(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            ReplicaTransport replica = rig.replica(0, zero);
            PartyIdentity peer = rig.clusterKeys.replica(1);
            Socket bulk = welcomed(rig, peer, Purpose.BULK);
            long startNanos = System.nanoTime();
            replica.pause(1, PAUSE_MILLIS);
            LoopbackTransports.write(bulk, MessageCodec.of(FETCH_OFFERS));
            LoopbackTransports.write(welcomed(rig, peer, Purpose.ORDERING), MessageCodec.of(PING));

            Heard first = zero.next(Heard.class);
            assertThat(millisSince(startNanos)).isGreaterThanOrEqualTo(PAUSE_MILLIS);
            assertThat(List.of(first, zero.next(Heard.class)))
                    .containsExactlyInAnyOrder(new Heard(1, FETCH_OFFERS), new Heard(1, PING));
        }
    }

    @ParameterizedTest
    @MethodSource(PLATFORMS)
    void anIdentityEscapesAPauseNeitherByReconnectingNorByClosing(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            ReplicaTransport replica = rig.replica(0, zero);
            PartyIdentity eve = rig.clusterKeys.client("eve");
            Socket first = welcomed(rig, eve, Purpose.CLIENT);
            ClientConnectionId caller = zero.next(ClientConnectionId.class);
            Socket second = welcomed(rig, eve, Purpose.CLIENT);
            first.close();
            zero.next(Left.class);

            replica.pause(caller, TimeUnit.HOURS.toMillis(1));
            LoopbackTransports.write(second, MessageCodec.of(STATUS));
            LoopbackTransports.write(rig.greeted(eve, Purpose.CLIENT), MessageCodec.of(STATUS));
            try (Socket leaving = welcomed(rig, eve, Purpose.CLIENT)) {
                LoopbackTransports.write(leaving, MessageCodec.of(STATUS));
            }
            LoopbackTransports.write(
                    welcomed(rig, rig.clusterKeys.client("ada"), Purpose.CLIENT), MessageCodec.of(STATUS));

            assertThat(((ClientConnectionId) zero.next(Heard.class).from()).identity())
                    .isEqualTo("ada");
            assertThat(zero.events).noneMatch(Heard.class::isInstance);
        }
    }

    @Test
    void aPauseBeginsBetweenTwoMessagesOfOneReadAndLosesNone() throws Exception {
        CompletableFuture<ReplicaTransport> replica = new CompletableFuture<>();
        Ear pausing = new Ear() {
            @Override
            public void onClientMessage(ClientConnectionId caller, Message message) {
                replica.join().pause(caller, PAUSE_MILLIS / 5);
                super.onClientMessage(caller, message);
            }
        };
        try (LoopbackTransports rig =
                new LoopbackTransports(new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 0, BEST.resolver(), 1000))) {
            replica.complete(rig.replica(0, pausing));
            List<Message> sent = IntStream.rangeClosed(0, 5)
                    .<Message>mapToObj(id -> new ClientMessage.Direct(id, new byte[id == 5 ? 200_000 : 1]))
                    .toList();
            Encodable all = writer -> sent.forEach(
                    message -> writer.putBytes(MessageCodec.of(message).toBytes()));
            Socket socket = welcomed(rig, rig.clusterKeys.client("eve"), Purpose.CLIENT);
            long startNanos = System.nanoTime();
            socket.getOutputStream().write(all.toBytes());
            for (Message message : sent) {
                assertThat(Digest.of(pausing.next(Heard.class).message())).isEqualTo(Digest.of(message));
            }
            assertThat(millisSince(startNanos)).isGreaterThanOrEqualTo(PAUSE_MILLIS - 5);
        }
    }

    @ParameterizedTest
    @MethodSource(PLATFORMS)
    void twoIdentitiesWithUnfinishedFramesMakeWayForAThird(NetworkPlatform platform) throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(platform)) {
            rig.replica(0, zero, platform, SMALL_HEAP_BYTES);
            int length = 21 * ProtocolLimits.MIB;
            for (String name : List.of("eve", "mallory")) {
                Socket socket = welcomed(rig, rig.clusterKeys.client(name), Purpose.CLIENT);
                Encodable unfinished = writer -> writer.putInt(length).putRaw(new byte[length - 1]);
                socket.getOutputStream().write(unfinished.toBytes());
            }
            Message large = new ClientMessage.Direct(1, new byte[LoopbackTransports.MAX_REQUEST_BYTES]);
            LoopbackTransports.write(
                    welcomed(rig, rig.clusterKeys.client("ada"), Purpose.CLIENT), MessageCodec.of(large));

            List<Object> events = new ArrayList<>();
            while (events.stream().noneMatch(Heard.class::isInstance)
                    || events.stream().noneMatch(Left.class::isInstance)) {
                events.add(zero.next(Object.class));
                assertThat(events)
                        .noneMatch(event -> event instanceof Left left
                                && left.caller().identity().equals("ada"));
            }
        }
    }

    @Test
    void twoIdentitiesThatReadNoRepliesMakeWayForAThird() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            ReplicaTransport replica = rig.replica(0, zero, BEST, SMALL_HEAP_BYTES);
            List<ClientConnectionId> deaf = new ArrayList<>();
            for (String name : List.of("eve", "mallory")) {
                welcomed(rig, rig.clusterKeys.client(name), Purpose.CLIENT);
                deaf.add(zero.next(ClientConnectionId.class));
            }
            rig.client(rig.clusterKeys.client("ada"), other);
            ClientConnectionId ada = zero.next(ClientConnectionId.class);
            Message filler = new ReplyMessage.Answers(1, 0, 1, new byte[ProtocolLimits.MIB]);
            Message wanted = new ReplyMessage.Answers(2, 0, 1, new byte[8 * ProtocolLimits.MIB]);
            replica.loop().execute(() -> {
                deaf.forEach(caller ->
                        Stream.generate(() -> filler).limit(23).forEach(message -> replica.reply(caller, message)));
                replica.reply(ada, wanted);
            });
            assertThat(Digest.of(other.next(Heard.class).message())).isEqualTo(Digest.of(wanted));
            assertThat(zero.next(Left.class).caller()).isIn(deaf);
        }
    }

    @Test
    void handshakesAreAnsweredWhileTheOrderingThreadIsBusy() throws Exception {
        try (LoopbackTransports rig =
                new LoopbackTransports(new NetworkPlatform(BEST.epoll(), BEST.boringSsl(), 0, BEST.resolver(), 1000))) {
            ReplicaTransport replica = rig.replica(0, zero);
            CompletableFuture<Boolean> released = new CompletableFuture<>();
            replica.loop().execute(released::join);
            try {
                LoopbackTransports.write(
                        rig.greeted(rig.clusterKeys.client("ada"), Purpose.CLIENT), MessageCodec.of(STATUS));
            } finally {
                released.complete(true);
            }
            assertThat(zero.next(Heard.class).message()).isEqualTo(STATUS);
        }
    }

    @Test
    void aPeerThatKeepsReconnectingIsRefusedAndAnotherIsNot() throws Exception {
        try (LoopbackTransports rig = new LoopbackTransports(BEST)) {
            rig.replica(0, zero);
            // All the handshakes are done first, so that the hellos come in a burst however slow the machine is.
            List<Socket> sockets = new ArrayList<>();
            while (sockets.size() < 100) {
                Socket socket = rig.secured(rig.clusterKeys.replica(1));
                ((SSLSocket) socket).startHandshake();
                sockets.add(socket);
            }
            for (Socket socket : sockets) {
                LoopbackTransports.write(
                        socket,
                        new HelloFrame(rig.clusterKeys.authority().genesis().id(), Purpose.BULK));
            }
            assertThat(sockets).filteredOn(ChargingTest::isWelcomed).hasSizeBetween(1, 99);
            assertThat(isWelcomed(rig.greeted(rig.clusterKeys.replica(2), Purpose.BULK)))
                    .isTrue();
        }
    }

    private static boolean isWelcomed(Socket socket) {
        try {
            return socket.getInputStream().read() >= 0;
        } catch (IOException reset) {
            return false;
        }
    }
}
