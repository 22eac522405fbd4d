package io.quorate.benchmarks.faulty.traffic;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.codec.MalformedException;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.Member;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Carries out the raw kinds of {@link FloodKind}. It floods each replica from a thread of its own, and reconnects whenever
 * the replica closes the connection.
 */
final class RawFlood {
    private static final int SESSIONS = 16;
    private static final int LARGE_SESSIONS = 2;
    private static final int FIXED_FRAMES = 64;
    private static final long RESEND_NANOS = 500_000_000;
    private static final long IDLE_NANOS = 1_000_000;
    private static final long RECONNECT_NANOS = 100_000_000;

    private final PartyIdentity identity;
    private final boolean waits;
    private final List<RawFloodSession> sessions = new ArrayList<>();

    /**
     * The frames that are sent again and again. They are made beforehand, so that flooding costs the flooder little.
     */
    private final List<byte[]> fixed = new ArrayList<>();

    private final LongAdder sentFrames = new LongAdder();
    private final LongAdder sentBytes = new LongAdder();
    private final LongAdder received = new LongAdder();
    private final LongAdder connections = new LongAdder();

    RawFlood(PartyIdentity identity, FloodKind flood, byte[] command) {
        this.identity = identity;
        waits = flood == FloodKind.RAW_BUNDLES || flood == FloodKind.RAW_LARGE;
        switch (flood) {
            case RAW_OPENS ->
                IntStream.range(0, FIXED_FRAMES).forEach(i -> fixed.add(RawFloodSession.forgedOpen(identity)));
            case RAW_READS -> IntStream.range(0, FIXED_FRAMES).forEach(id -> fixed.add(read(id, command)));
            default ->
                IntStream.range(0, flood == FloodKind.RAW_LARGE ? LARGE_SESSIONS : SESSIONS)
                        .forEach(i -> sessions.add(
                                new RawFloodSession(identity, command, flood == FloodKind.RAW_SIGNATURES)));
        }
    }

    void start() {
        for (Member replica : identity.genesis().view().members()) {
            FaultyProcessControl.background("flood-" + replica.id(), () -> {
                while (true) {
                    try (RawLink link = new RawLink(identity, replica, RawLink.Purpose.CLIENT)) {
                        connections.increment();
                        FaultyProcessControl.background("replies-" + replica.id(), () -> listen(link));
                        flood(link);
                    } catch (IOException thrownOut) {
                        LockSupport.parkNanos(RECONNECT_NANOS);
                    }
                }
            });
        }
    }

    @Override
    public String toString() {
        return "sent " + sentFrames + " messages of " + sentBytes.sum() / 1_000_000 + " MB on " + connections
                + " connections and received " + received + "; "
                + sessions.stream().mapToLong(RawFloodSession::executed).sum() + " bundles were executed";
    }

    private void flood(RawLink link) throws IOException {
        long[] unsent = new long[sessions.size()];
        long[] executedBefore = new long[sessions.size()];
        long resentNanos = System.nanoTime() - RESEND_NANOS;
        while (true) {
            boolean resending = System.nanoTime() - resentNanos >= RESEND_NANOS;
            resentNanos = resending ? System.nanoTime() : resentNanos;
            List<byte[]> frames = new ArrayList<>(fixed);
            for (int i = 0; i < sessions.size(); i++) {
                RawFloodSession session = sessions.get(i);
                boolean stalled = resending && session.executed() == executedBefore[i];
                if (resending) {
                    frames.addAll(session.opening());
                    executedBefore[i] = session.executed();
                }
                NavigableMap<Long, byte[]> due = session.unanswered(waits && !stalled ? unsent[i] : 0);
                unsent[i] = due.isEmpty() ? unsent[i] : due.lastKey() + 1;
                frames.addAll(due.values());
            }
            send(link, frames);
        }
    }

    private void send(RawLink link, List<byte[]> frames) throws IOException {
        for (byte[] frame : frames) {
            link.write(frame);
            sentFrames.increment();
            sentBytes.add(frame.length);
        }
        link.flush();
        if (frames.isEmpty()) {
            LockSupport.parkNanos(IDLE_NANOS);
        }
    }

    private void listen(RawLink link) {
        try (link) {
            while (true) {
                Message message = link.read();
                received.increment();
                sessions.forEach(session -> session.onMessage(message));
            }
        } catch (IOException closed) {
            // The writer meets the closed socket, and connects again.
        } catch (MalformedException e) {
            throw new IllegalStateException("A replica sent something that is no message", e);
        }
    }

    private static byte[] read(int id, byte[] question) {
        int questions = id % 2 == 0 ? 1 : ClientMessage.Read.MOST;
        return RawLink.frame(new ClientMessage.Read(id, 0, 0, Collections.nCopies(questions, question)));
    }
}
