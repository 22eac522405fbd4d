package io.quorate.testkit.simulation.world;

import static java.util.Objects.requireNonNull;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import io.quorate.flow.Traffic;
import io.quorate.message.Frames;
import io.quorate.message.Message;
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
 * so the production codecs run too. Each message passes the test's {@link Rule}s, and may then be lost, duplicated or
 * reordered as the run's {@link Weather} says.
 */
public final class Wires {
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
        final Party owner;
        final Party peer;

        @Nullable
        End opposite;

        long connection;
        int severed;
        /** The time at which the link will have transmitted every frame that it has been given. */
        long carriedMicros;

        long lastArrivalMicros;
        long lastBulkArrivalMicros;

        End(Party owner, Party peer) {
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
        final Envelope envelope;
        final Frame frame;
        private @Nullable Runnable giveBack;

        Transit(End end, Envelope envelope, Frame frame, Runnable giveBack) {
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

    private final World world;
    private final int mostFrameBytes;
    private final Set<Integer> traitors;
    private final List<Party> parties = new ArrayList<>();
    private final Map<Integer, Map<Integer, End>> ends = new HashMap<>();
    private final List<Rule> rules = new ArrayList<>();
    private long connections;
    private @Nullable Message lastMessage;
    private Frame lastFrame = new Frame(0, null);
    private boolean encodesLargeFrames = true;

    /**
     * Makes a network without parties. A malformed frame from a lying replica resets its connection, and one from any
     * other party fails the run.
     */
    public Wires(World world, int mostFrameBytes, Set<Integer> traitors) {
        this.traitors = traitors;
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

    public void add(Party party) {
        Map<Integer, End> own = new LinkedHashMap<>();
        for (Party other : parties) {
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
    public void onStart(Party party) {
        endsOf(party.address()).values().forEach(this::dialSoon);
    }

    /** Reports that the party now accepts other peers, and opens and closes its connections to match. */
    public void review(Party party) {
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
        Envelope envelope = new Envelope(from, to, message);
        if (rules.stream().noneMatch(rule -> rule.catches(envelope, () -> {}))
                && !world.chance(world.weather().loss())) {
            world.schedule()
                    .afterMicros(
                            world.sites().oneWayMicros(from, to)
                                    + world.spread(4 * world.weather().latencyMicros()),
                            () -> {
                                if (end.peer.isRunning()) {
                                    record(envelope, "~ ");
                                    end.peer.onIntroduction(from, message);
                                }
                            });
        }
    }

    /** Reports that the party's process has ended. Its peers notice within {@code noticeMillis}. */
    public void onStop(Party party, int noticeMillis) {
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

    public Rule drop(Predicate<Envelope> matches) {
        return enact(new Rule(matches, false));
    }

    public Rule hold(Predicate<Envelope> matches) {
        return enact(new Rule(matches, true));
    }

    public void heal() {
        List.copyOf(rules).forEach(Rule::lift);
        rules.clear();
        for (Party party : parties) {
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
            world.fail(Party.name(from) + " sent to itself: " + message);
        } else if (end != null && end.connection != 0) {
            Frame frame = encode(message);
            Runnable giveBack = end.owner.reserve(to, message, frame.length);
            if (giveBack == null) {
                record(new Envelope(from, to, message), "x ");
                return;
            }
            world.spend(Cost.SEND, frame.length);
            depart(new Transit(end, new Envelope(from, to, message), frame, giveBack));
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
            Encodable content = Frames.of(message);
            int length = content.encodedBytes();
            byte[] bytes = encodesLargeFrames || length < LARGE_FRAME_BYTES ? new byte[length] : null;
            if (bytes != null) {
                content.encode(Sink.into(ByteBuffer.wrap(bytes)));
            }
            lastFrame = new Frame(length, bytes);
            if (length > mostFrameBytes) {
                world.fail("A " + message.getClass().getSimpleName() + " of " + length + " bytes fits no frame");
            }
        }
        return lastFrame;
    }

    private void route(Transit transit) {
        if (isCaught(transit) || world.chance(world.weather().loss())) {
            record(transit.envelope, "x ");
            transit.leaveQueue();
            return;
        }
        carry(transit);
        if (world.chance(world.weather().duplication())) {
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
        Envelope envelope = transit.envelope;
        Weather weather = world.weather();
        long now = world.schedule().micros();
        end.carriedMicros = Math.max(end.carriedMicros, world.schedule().taskMicros())
                + world.micros(Cost.CARRY, transit.frame.length);
        long arrival = end.carriedMicros + 20 + world.random().nextInt(weather.latencyMicros());
        arrival += world.sites().oneWayMicros(envelope.from(), envelope.to());
        if (world.chance(weather.reordering())) {
            arrival += world.spread(50 * weather.latencyMicros());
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
        Envelope envelope = transit.envelope;
        record(envelope, "> ");
        try {
            end.owner.onMessage(envelope.from(), transit.connection, decode(envelope, transit.frame));
        } catch (MalformedException e) {
            if (traitors.contains(envelope.from())) {
                reset(envelope.from(), envelope.to());
            } else {
                world.schedule().fail(Party.name(envelope.from()) + " sent a malformed " + envelope.summary(), e);
            }
        }
    }

    private Message decode(Envelope envelope, Frame frame) throws MalformedException {
        Traffic traffic = envelope.from() < 0
                ? Traffic.REQUESTS
                : envelope.to() < 0 ? Traffic.REPLIES : Traffic.betweenReplicas(envelope.message());
        Source.require(traffic.carries(envelope.message().getClass()), "its connection does not carry that type");
        if (frame.bytes == null) {
            world.trace().frame(frame.length);
            return envelope.message();
        }
        world.trace().frame(frame.bytes);
        return Frames.decode(ByteBuffer.wrap(frame.bytes));
    }

    private void record(Envelope envelope, String fate) {
        world.trace().detail(envelope.from(), () -> fate + Party.name(envelope.to()) + " " + envelope.summary());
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

    private Rule enact(Rule rule) {
        rules.removeIf(Rule::isLifted);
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
