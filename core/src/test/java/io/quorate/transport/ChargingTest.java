package io.quorate.transport;

import static io.quorate.transport.TransportTest.untilClosed;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.chain.Limits;
import io.quorate.codec.Encodable;
import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import io.quorate.host.Probe;
import io.quorate.identity.Identity;
import io.quorate.message.ClientMessage;
import io.quorate.message.Frames;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.transport.Hello.Purpose;
import io.quorate.transport.Rig.Ear;
import io.quorate.transport.Rig.Heard;
import io.quorate.transport.Rig.Left;
import io.quorate.transport.Rig.Link;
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
    private static final Platform BEST = Platform.best();
    private static final long SMALL_HEAP_BYTES = 256L * Limits.MIB;
    private static final long PAUSE_MILLIS = 500;

    private static final Message STATUS = new ClientMessage.AskStatus(7);
    private static final Message PING = new PeerMessage.Ping(7);
    private static final Message FETCH_OFFERS = new TransferMessage.FetchOffers(0);
    private static final Message REPLY = new ReplyMessage.DirectReply(7, null);

    private final Ear zero = new Ear();
    private final Ear other = new Ear();

    private static Socket welcomed(Rig rig, Identity identity, Purpose purpose) throws Exception {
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
        try (Rig rig = new Rig(BEST)) {
            rig.replica(0, zero);
            Identity alice = rig.issuer.client("alice");
            for (Wrong wrong : List.of(
                    new Wrong(Purpose.BULK, PING),
                    new Wrong(Purpose.BULK, STATUS),
                    new Wrong(Purpose.ORDERING, FETCH_OFFERS),
                    new Wrong(Purpose.ORDERING, REPLY),
                    new Wrong(Purpose.CLIENT, PING),
                    new Wrong(Purpose.CLIENT, FETCH_OFFERS),
                    new Wrong(Purpose.CLIENT, REPLY))) {
                Identity sender = wrong.purpose() == Purpose.CLIENT ? alice : rig.issuer.replica(1);
                Socket socket = welcomed(rig, sender, wrong.purpose());
                Rig.write(socket, Frames.of(wrong.message()));
                untilClosed(socket);
                assertThat(zero.events).as("%s", wrong).noneMatch(Heard.class::isInstance);
            }
            assertThat(zero.malformed).containsExactly(1, 1, 1, 1, Probe.CLIENTS, Probe.CLIENTS, Probe.CLIENTS);
            Socket visit = welcomed(rig, alice, Purpose.INTRODUCTION);
            Rig.write(visit, Frames.of(STATUS));
            assertThat(untilClosed(visit)).as("an echo").isEmpty();
        }
    }

    @Test
    void aClientTakesOnlyReplies() throws Exception {
        try (Rig rig = new Rig(BEST)) {
            ReplicaTransport replica = rig.replica(0, zero);
            rig.client(rig.issuer.client("alice"), other);
            Caller caller = zero.next(Caller.class);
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
        try (Rig rig = new Rig(BEST)) {
            rig.replica(0, zero);
            ReplicaTransport one = rig.replica(1, other);
            other.next(Link.class);
            // Nothing leaves while this task holds the loop.
            CompletableFuture.runAsync(
                            () -> {
                                Message large = TransportTest.forward(Limits.MIB);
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
    void aPauseHoldsBothConnectionsOfAPeerAndItsNextOnes(Platform platform) throws Exception {
        try (Rig rig = new Rig(platform)) {
            ReplicaTransport replica = rig.replica(0, zero);
            Identity peer = rig.issuer.replica(1);
            Socket bulk = welcomed(rig, peer, Purpose.BULK);
            long startNanos = System.nanoTime();
            replica.pause(1, PAUSE_MILLIS);
            Rig.write(bulk, Frames.of(FETCH_OFFERS));
            Rig.write(welcomed(rig, peer, Purpose.ORDERING), Frames.of(PING));

            Heard first = zero.next(Heard.class);
            assertThat(millisSince(startNanos)).isGreaterThanOrEqualTo(PAUSE_MILLIS);
            assertThat(List.of(first, zero.next(Heard.class)))
                    .containsExactlyInAnyOrder(new Heard(1, FETCH_OFFERS), new Heard(1, PING));
        }
    }

    @ParameterizedTest
    @MethodSource(PLATFORMS)
    void anIdentityEscapesAPauseNeitherByReconnectingNorByClosing(Platform platform) throws Exception {
        try (Rig rig = new Rig(platform)) {
            ReplicaTransport replica = rig.replica(0, zero);
            Identity eve = rig.issuer.client("eve");
            Socket first = welcomed(rig, eve, Purpose.CLIENT);
            Caller caller = zero.next(Caller.class);
            Socket second = welcomed(rig, eve, Purpose.CLIENT);
            first.close();
            zero.next(Left.class);

            replica.pause(caller, TimeUnit.HOURS.toMillis(1));
            Rig.write(second, Frames.of(STATUS));
            Rig.write(rig.greeted(eve, Purpose.CLIENT), Frames.of(STATUS));
            try (Socket leaving = welcomed(rig, eve, Purpose.CLIENT)) {
                Rig.write(leaving, Frames.of(STATUS));
            }
            Rig.write(welcomed(rig, rig.issuer.client("ada"), Purpose.CLIENT), Frames.of(STATUS));

            assertThat(((Caller) zero.next(Heard.class).from()).identity()).isEqualTo("ada");
            assertThat(zero.events).noneMatch(Heard.class::isInstance);
        }
    }

    @Test
    void aPauseBeginsBetweenTwoMessagesOfOneReadAndLosesNone() throws Exception {
        CompletableFuture<ReplicaTransport> replica = new CompletableFuture<>();
        Ear pausing = new Ear() {
            @Override
            public void onClientMessage(Caller caller, Message message) {
                replica.join().pause(caller, PAUSE_MILLIS / 5);
                super.onClientMessage(caller, message);
            }
        };
        try (Rig rig = new Rig(new Platform(BEST.epoll(), BEST.boringSsl(), 0, BEST.resolver(), 1000))) {
            replica.complete(rig.replica(0, pausing));
            List<Message> sent = IntStream.rangeClosed(0, 5)
                    .<Message>mapToObj(id -> new ClientMessage.Direct(id, new byte[id == 5 ? 200_000 : 1]))
                    .toList();
            Encodable all = sink ->
                    sent.forEach(message -> sink.putBytes(Frames.of(message).toBytes()));
            Socket socket = welcomed(rig, rig.issuer.client("eve"), Purpose.CLIENT);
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
    void twoIdentitiesWithUnfinishedFramesMakeWayForAThird(Platform platform) throws Exception {
        try (Rig rig = new Rig(platform)) {
            rig.replica(0, zero, platform, SMALL_HEAP_BYTES);
            int length = 21 * Limits.MIB;
            for (String name : List.of("eve", "mallory")) {
                Socket socket = welcomed(rig, rig.issuer.client(name), Purpose.CLIENT);
                Encodable unfinished = sink -> sink.putInt(length).putRaw(new byte[length - 1]);
                socket.getOutputStream().write(unfinished.toBytes());
            }
            Message large = new ClientMessage.Direct(1, new byte[Rig.MAX_REQUEST_BYTES]);
            Rig.write(welcomed(rig, rig.issuer.client("ada"), Purpose.CLIENT), Frames.of(large));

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
        try (Rig rig = new Rig(BEST)) {
            ReplicaTransport replica = rig.replica(0, zero, BEST, SMALL_HEAP_BYTES);
            List<Caller> deaf = new ArrayList<>();
            for (String name : List.of("eve", "mallory")) {
                welcomed(rig, rig.issuer.client(name), Purpose.CLIENT);
                deaf.add(zero.next(Caller.class));
            }
            rig.client(rig.issuer.client("ada"), other);
            Caller ada = zero.next(Caller.class);
            Message filler = new ReplyMessage.Answers(1, 0, 1, new byte[Limits.MIB]);
            Message wanted = new ReplyMessage.Answers(2, 0, 1, new byte[8 * Limits.MIB]);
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
        try (Rig rig = new Rig(new Platform(BEST.epoll(), BEST.boringSsl(), 0, BEST.resolver(), 1000))) {
            ReplicaTransport replica = rig.replica(0, zero);
            CompletableFuture<Boolean> released = new CompletableFuture<>();
            replica.loop().execute(released::join);
            try {
                Rig.write(rig.greeted(rig.issuer.client("ada"), Purpose.CLIENT), Frames.of(STATUS));
            } finally {
                released.complete(true);
            }
            assertThat(zero.next(Heard.class).message()).isEqualTo(STATUS);
        }
    }

    @Test
    void aPeerThatKeepsReconnectingIsRefusedAndAnotherIsNot() throws Exception {
        try (Rig rig = new Rig(BEST)) {
            rig.replica(0, zero);
            // All the handshakes are done first, so that the hellos come in a burst however slow the machine is.
            List<Socket> sockets = new ArrayList<>();
            while (sockets.size() < 100) {
                Socket socket = rig.secured(rig.issuer.replica(1));
                ((SSLSocket) socket).startHandshake();
                sockets.add(socket);
            }
            for (Socket socket : sockets) {
                Rig.write(socket, new Hello(rig.issuer.authority().genesis().id(), Purpose.BULK));
            }
            assertThat(sockets).filteredOn(ChargingTest::isWelcomed).hasSizeBetween(1, 99);
            assertThat(isWelcomed(rig.greeted(rig.issuer.replica(2), Purpose.BULK)))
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
