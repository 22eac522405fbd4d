package io.quorate.testkit.simulation.world;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.flowcontrol.TrafficKind;
import io.quorate.message.Message;
import io.quorate.message.MessageCodec;
import io.quorate.message.TransferMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The simulated network. It opens and breaks connections between parties, and carries messages as real encoded frames,
 * so the production codecs run too. Each message passes the test's {@link NetworkRule}s, and may then be lost, duplicated or
 * reordered as the run's {@link BackgroundFaults} says.
 */
public final class SimulatedNetwork {
    /**
     * If the sending task has worked for less than this, the message is routed at once and the work only delays its
     * arrival. That saves an event for most messages.
     */
    private static final int BRIEF_WORK_MICROS = 300;

    private static final int LARGE_FRAME_BYTES = 16 * 1024;
    private static final int LONGEST_REDIAL_MILLIS = 300;

    /**
     * One party's end of its link to another. The two ends notice a broken connection at different times, as with TCP.
     */
    private static final class End {
        final NetworkParty owner;
        final NetworkParty peer;

        @Nullable
        End opposite;

        long connection;
        int severed;
        /** The time at which the link will have transmitted every frame that it has been given. */
        long carriedMicros;

        long lastArrivalMicros;
        long lastBulkArrivalMicros;

        End(NetworkParty owner, NetworkParty peer) {
            this.owner = owner;
            this.peer = peer;
        }
    }

    /** A message's length on the wire, and its bytes unless it travels without being encoded. */
    private static final class Frame {
        final int length;
        final byte @Nullable [] bytes;

        Frame(int length, byte @Nullable [] bytes) {
            this.length = length;
            this.bytes = bytes;
        }
    }

    /** One frame on its way, which holds room in its sender's queue until it has arrived or is lost. */
    private static final class Transit {
        final End end;
        final long connection;
        final SentMessage envelope;
        final Frame frame;
        private @Nullable Runnable giveBack;

        Transit(End end, SentMessage envelope, Frame frame, Runnable giveBack) {
            this.end = end;
            this.connection = end.connection;
            this.envelope = envelope;
            this.frame = frame;
            this.giveBack = giveBack;
        }

        void leaveQueue() {
            if (giveBack != null) {
                giveBack.run();
                giveBack = null;
            }
        }
    }

    private final SimulatedWorld world;
    private final int mostFrameBytes;
    private final Set<Integer> liars;
    private final List<NetworkParty> parties = new ArrayList<>();
    private final Map<Integer, Map<Integer, End>> ends = new HashMap<>();
    private final List<NetworkRule> rules = new ArrayList<>();
    private long connections;
    private @Nullable Message lastMessage;
    private Frame lastFrame = new Frame(0, null);
    private boolean encodesLargeFrames = true;

    /**
     * Makes a network without parties. A malformed frame from a lying replica resets its connection, and one from any
     * other party fails the run.
     */
    public SimulatedNetwork(SimulatedWorld world, int mostFrameBytes, Set<Integer> liars) {
        this.liars = liars;
        this.world = world;
        this.mostFrameBytes = mostFrameBytes;
    }

    /**
     * From now on, large messages are handed over as objects without being encoded. They still cost simulated time, but
     * hardly any real time.
     */
    public void skipEncodingOfLargeFrames() {
        encodesLargeFrames = false;
    }

    public void add(NetworkParty party) {
        Map<Integer, End> own = new LinkedHashMap<>();
        for (NetworkParty other : parties) {
            if (party.address() >= 0 || other.address() >= 0) {
                End near = new End(party, other);
                End far = new End(other, party);
                near.opposite = far;
                far.opposite = near;
                own.put(other.address(), near);
                endsOf(other.address()).put(party.address(), far);
            }
        }
        ends.put(party.address(), own);
        parties.add(party);
    }

    /** Reports that the party's process has started. Its connections come up one by one. */
    public void onStart(NetworkParty party) {
        endsOf(party.address()).values().forEach(this::dialSoon);
    }

    /** Reports that the party now accepts other peers, and opens and closes its connections to match. */
    public void review(NetworkParty party) {
        for (End end : endsOf(party.address()).values()) {
            if (end.connection == 0) {
                dialSoon(end);
            } else if (!party.accepts(end.peer)) {
                close(end);
                closeSoon(opposite(end), 20);
            }
        }
    }

    /** Sends one message over a connection of its own, whether or not the two accept each other. */
    public void introduce(int from, int to, Message message) {
        End end = endsOf(from).get(to);
        if (end == null || end.severed + opposite(end).severed > 0) {
            return;
        }
        SentMessage envelope = new SentMessage(from, to, message);
        if (rules.stream().noneMatch(rule -> rule.catches(envelope, () -> {}))
                && !world.chance(world.backgroundFaults().loss())) {
            world.schedule()
                    .afterMicros(
                            world.sites().oneWayMicros(from, to)
                                    + world.spread(4 * world.backgroundFaults().latencyMicros()),
                            () -> {
                                if (end.peer.isRunning()) {
                                    record(envelope, "~ ");
                                    end.peer.onIntroduction(from, message);
                                }
                            });
        }
    }

    /** Reports that the party's process has ended. Its peers notice within {@code noticeMillis}. */
    public void onStop(NetworkParty party, int noticeMillis) {
        for (End end : endsOf(party.address()).values()) {
            end.connection = 0;
            closeSoon(opposite(end), noticeMillis);
        }
    }

    /** Breaks a connection, and loses the frames in flight. The two ends reconnect by themselves. */
    public void reset(int one, int other) {
        End end = end(one, other);
        closeSoon(end, 20);
        closeSoon(opposite(end), 20);
    }

    /** The owner closes this connection at once, unless it is gone already. */
    public void close(int owner, int peer, long connection) {
        End end = end(owner, peer);
        if (end.connection == connection) {
            close(end);
            closeSoon(opposite(end), 20);
        }
    }

    /** Breaks a connection and refuses new ones, until the result is run or the network is healed. */
    public Runnable sever(int one, int other) {
        End end = end(one, other);
        end.severed++;
        reset(one, other);
        return () -> {
            end.severed = Math.max(0, end.severed - 1);
            dialSoon(end);
        };
    }

    public NetworkRule drop(Predicate<SentMessage> matches) {
        return enact(new NetworkRule(matches, false));
    }

    public NetworkRule hold(Predicate<SentMessage> matches) {
        return enact(new NetworkRule(matches, true));
    }

    public void heal() {
        List.copyOf(rules).forEach(NetworkRule::lift);
        rules.clear();
        for (NetworkParty party : parties) {
            for (End end : endsOf(party.address()).values()) {
                if (end.severed > 0) {
                    end.severed = 0;
                    dialSoon(end);
                }
            }
        }
    }

    public void send(int from, int to, Message message) {
        End end = endsOf(from).get(to);
        if (from == to) {
            world.fail(NetworkParty.name(from) + " sent to itself: " + message);
        } else if (end != null && end.connection != 0) {
            Frame frame = encode(message);
            Runnable giveBack = end.owner.reserve(to, message, frame.length);
            if (giveBack == null) {
                record(new SentMessage(from, to, message), "x ");
                return;
            }
            world.spend(WorkCost.SEND, frame.length);
            depart(new Transit(end, new SentMessage(from, to, message), frame, giveBack));
        }
    }

    private void depart(Transit transit) {
        if (world.schedule().taskMicros() - world.schedule().micros() < BRIEF_WORK_MICROS) {
            route(transit);
        } else {
            world.schedule().afterWork(() -> {
                if (transit.end.connection == transit.connection) {
                    route(transit);
                }
            });
        }
    }

    /** Encodes a message. The last frame is reused for the same message object, so a broadcast is encoded once. */
    @SuppressWarnings("ReferenceEquality")
    private Frame encode(Message message) {
        if (message != lastMessage) {
            lastMessage = message;
            Encodable content = MessageCodec.of(message);
            int length = content.encodedBytes();
            byte[] bytes = encodesLargeFrames || length < LARGE_FRAME_BYTES ? new byte[length] : null;
            if (bytes != null) {
                content.encode(ByteWriter.into(ByteBuffer.wrap(bytes)));
            }
            lastFrame = new Frame(length, bytes);
            if (length > mostFrameBytes) {
                world.fail("A " + message.getClass().getSimpleName() + " of " + length + " bytes fits no frame");
            }
        }
        return lastFrame;
    }

    private void route(Transit transit) {
        if (isCaught(transit) || world.chance(world.backgroundFaults().loss())) {
            record(transit.envelope, "x ");
            transit.leaveQueue();
            return;
        }
        carry(transit);
        if (world.chance(world.backgroundFaults().duplication())) {
            carry(transit);
        }
    }

    private boolean isCaught(Transit transit) {
        for (int i = 0; i < rules.size(); i++) {
            if (rules.get(i).catches(transit.envelope, () -> route(transit))) {
                return true;
            }
        }
        return false;
    }

    private void carry(Transit transit) {
        End end = transit.end;
        SentMessage envelope = transit.envelope;
        BackgroundFaults backgroundFaults = world.backgroundFaults();
        long now = world.schedule().micros();
        end.carriedMicros = Math.max(end.carriedMicros, world.schedule().taskMicros())
                + world.micros(WorkCost.CARRY, transit.frame.length);
        long arrival = end.carriedMicros + 20 + world.random().nextInt(backgroundFaults.latencyMicros());
        arrival += world.sites().oneWayMicros(envelope.from(), envelope.to());
        if (world.chance(backgroundFaults.reordering())) {
            arrival += world.spread(50 * backgroundFaults.latencyMicros());
        } else if (envelope.message() instanceof TransferMessage) {
            arrival = Math.max(arrival, end.lastBulkArrivalMicros);
            end.lastBulkArrivalMicros = arrival;
        } else {
            arrival = Math.max(arrival, end.lastArrivalMicros);
            end.lastArrivalMicros = arrival;
        }
        world.schedule().afterMicros(arrival - now, () -> deliver(transit));
    }

    private void deliver(Transit transit) {
        End end = opposite(transit.end);
        if (!end.owner.isReading()) {
            return;
        }
        transit.leaveQueue();
        if (end.connection != transit.connection) {
            return;
        }
        SentMessage envelope = transit.envelope;
        record(envelope, "> ");
        try {
            end.owner.onMessage(envelope.from(), transit.connection, decode(envelope, transit.frame));
        } catch (MalformedException e) {
            if (liars.contains(envelope.from())) {
                reset(envelope.from(), envelope.to());
            } else {
                world.schedule()
                        .fail(NetworkParty.name(envelope.from()) + " sent a malformed " + envelope.summary(), e);
            }
        }
    }

    private Message decode(SentMessage envelope, Frame frame) throws MalformedException {
        TrafficKind traffic = envelope.from() < 0
                ? TrafficKind.REQUESTS
                : envelope.to() < 0 ? TrafficKind.REPLIES : TrafficKind.betweenReplicas(envelope.message());
        ByteReader.require(traffic.carries(envelope.message().getClass()), "its connection does not carry that type");
        if (frame.bytes == null) {
            world.trace().frame(frame.length);
            return envelope.message();
        }
        world.trace().frame(frame.bytes);
        return MessageCodec.decode(ByteBuffer.wrap(frame.bytes));
    }

    private void record(SentMessage envelope, String fate) {
        world.trace().detail(envelope.from(), () -> fate + NetworkParty.name(envelope.to()) + " " + envelope.summary());
    }

    private void dialSoon(End end) {
        world.schedule().afterMillis(world.spread(LONGEST_REDIAL_MILLIS), () -> {
            End far = opposite(end);
            boolean connected = end.connection != 0 && end.connection == far.connection;
            if (!connected && isWilling(end) && isWilling(far)) {
                connections++;
                open(end);
                open(far);
            }
        });
    }

    private static boolean isWilling(End end) {
        return end.severed == 0 && end.owner.isRunning() && end.owner.accepts(end.peer);
    }

    private void open(End end) {
        close(end);
        end.connection = connections;
        end.carriedMicros = 0;
        end.owner.onLink(end.peer.address(), connections, true);
    }

    private void closeSoon(End end, int withinMillis) {
        long connection = end.connection;
        if (connection != 0) {
            world.schedule().afterMicros(world.spread(withinMillis * 1000), () -> {
                if (end.connection == connection) {
                    close(end);
                    dialSoon(end);
                }
            });
        }
    }

    private static void close(End end) {
        long connection = end.connection;
        if (connection != 0) {
            end.connection = 0;
            end.owner.onLink(end.peer.address(), connection, false);
        }
    }

    private NetworkRule enact(NetworkRule rule) {
        rules.removeIf(NetworkRule::isLifted);
        rules.add(rule);
        return rule;
    }

    private static End opposite(End end) {
        return requireNonNull(end.opposite);
    }

    private End end(int owner, int peer) {
        return requireNonNull(endsOf(owner).get(peer));
    }

    private Map<Integer, End> endsOf(int address) {
        return requireNonNull(ends.get(address));
    }
}
