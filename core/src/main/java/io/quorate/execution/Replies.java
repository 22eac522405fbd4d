package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.Holdings;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Limits;
import io.quorate.chain.SessionId;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Records;
import io.quorate.codec.Source;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The results that clients have not yet acknowledged. They are replicated state, within a share of the agreed heap.
 *
 * <p>A full pool drops results of the identity that holds most, so no identity can cost another its result. It never
 * drops those of the running batch, which have not been sent yet; {@link ResultRoom} bounds them. A
 * session's newest outcome always stays, if need be without its results. It shows that all the bundles before it have run.
 */
final class Replies {
    /** Counted for each outcome on top of its results. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int SMALL_BYTES = 4096;

    /** The limits by which a log is replayed up to its first agreed heap: all that release 1.0.0 wrote. */
    private static final long FIXED_SESSION_BYTES = 64L * Limits.MIB;

    private static final long FIXED_TOTAL_BYTES = 512L * Limits.MIB;

    /** Large results go first, since dropping small ones gains little, and old ones, which have likely arrived. */
    private static final Comparator<Outcome> DISPENSABLE = Comparator.<Outcome>comparingInt(
                    outcome -> outcome.bytes() > SMALL_BYTES ? 0 : 1)
            .thenComparingLong(Outcome::instance)
            .thenComparingLong(outcome -> outcome.session().instance())
            .thenComparingLong(outcome -> outcome.session().tag())
            .thenComparingLong(Outcome::number);

    private static final class Kept {
        final String identity;
        final List<Outcome> outcomes = new ArrayList<>();
        long resultBytes;
        long lastInstance = -1;

        Kept(String identity) {
            this.identity = identity;
        }
    }

    /** The least recently active session first. */
    private final Map<SessionId, Kept> sessions = new LinkedHashMap<>();

    private final Holdings<String> holdings = Holdings.byName();
    private final Map<String, NavigableSet<Outcome>> droppable = new HashMap<>();
    private long resultBytes;

    /** The last batch's outcomes cannot be dropped, and join the holdings when the next batch adds one. */
    private final List<Kept> running = new ArrayList<>();

    private long runningInstance = -1;
    private long runningBytes;

    /** Past so many bytes of one bundle's results, the rest are not kept. */
    static long mostBundleBytes(Session session, @Nullable HeapShares heap) {
        return heap == null ? FIXED_SESSION_BYTES + session.maxReplyBytes() : Long.MAX_VALUE;
    }

    void add(Session session, long acknowledged, Outcome outcome, @Nullable HeapShares heap) {
        if (outcome.instance() != runningInstance) {
            begin(outcome.instance());
        }
        Kept kept = sessions.remove(session.id());
        kept = kept == null ? new Kept(session.identity()) : kept;
        sessions.put(session.id(), kept);
        while (!kept.outcomes.isEmpty() && kept.outcomes.get(0).number() < acknowledged) {
            count(kept, kept.outcomes.remove(0), -1);
        }
        if (heap != null) {
            kept.outcomes.removeIf(Outcome::isEmpty);
        }
        if (kept.lastInstance != runningInstance) {
            kept.lastInstance = runningInstance;
            running.add(kept);
        }
        kept.outcomes.add(outcome);
        count(kept, outcome, 1);
        if (heap == null) {
            keepFixedLimits(kept, mostBundleBytes(session, null));
        } else {
            long poolBytes = heap.resultBytes();
            dropFromLargest(Math.max(poolBytes / 2, poolBytes - runningBytes));
        }
    }

    private void begin(long instance) {
        for (Kept kept : running) {
            for (Outcome outcome : kept.outcomes) {
                if (outcome.instance() == runningInstance && !outcome.isEmpty()) {
                    hold(kept, outcome, 1);
                }
            }
        }
        running.clear();
        runningInstance = instance;
        runningBytes = 0;
    }

    /** The pool may stay above its limit by less than one outcome, so that a result of any size can be kept. */
    private void dropFromLargest(long mostBytes) {
        while (holdings.total() > mostBytes) {
            Outcome first = requireNonNull(droppable.get(holdings.largest())).first();
            if (holdings.total() - first.bytes() - OVERHEAD_BYTES < mostBytes) {
                return;
            }
            Kept kept = requireNonNull(sessions.get(first.session()));
            count(kept, first, -1);
            int place = kept.outcomes.indexOf(first);
            if (place == kept.outcomes.size() - 1) {
                kept.outcomes.set(place, first.withoutResults());
            } else {
                kept.outcomes.remove(place);
            }
        }
    }

    private void keepFixedLimits(Kept newest, long sessionBytes) {
        shrink(newest, sessionBytes);
        for (Iterator<Kept> idlest = sessions.values().iterator(); resultBytes > FIXED_TOTAL_BYTES; ) {
            shrink(idlest.next(), 0);
        }
    }

    private void shrink(Kept kept, long mostBytes) {
        for (int i = 0; kept.resultBytes > mostBytes; i++) {
            count(kept, kept.outcomes.set(i, kept.outcomes.get(i).withoutResults()), -1);
        }
    }

    /** Enters an outcome in the sums with a sign of 1, and takes it out with -1. */
    private void count(Kept kept, Outcome outcome, int sign) {
        if (outcome.isEmpty()) {
            return;
        }
        long bytes = outcome.bytes();
        kept.resultBytes += sign * bytes;
        resultBytes += sign * bytes;
        if (outcome.instance() == runningInstance) {
            runningBytes += sign * bytes;
        } else {
            hold(kept, outcome, sign);
        }
    }

    private void hold(Kept kept, Outcome outcome, int sign) {
        holdings.add(kept.identity, sign * (outcome.bytes() + OVERHEAD_BYTES));
        NavigableSet<Outcome> own = droppable.computeIfAbsent(kept.identity, first -> new TreeSet<>(DISPENSABLE));
        if (sign > 0) {
            own.add(outcome);
        } else if (own.remove(outcome) && own.isEmpty()) {
            droppable.remove(kept.identity);
        }
    }

    long bytes() {
        return resultBytes;
    }

    void forget(SessionId session) {
        Kept kept = sessions.remove(session);
        if (kept != null) {
            kept.outcomes.forEach(outcome -> count(kept, outcome, -1));
            kept.outcomes.clear();
        }
    }

    /** The session's outcomes from one bundle to another, as far as this instance. Dropped ones have no results. */
    List<Outcome> of(SessionId session, long first, long last, long throughInstance) {
        List<Outcome> found = new ArrayList<>(1);
        long number = Math.max(first, last - Limits.UNACKNOWLEDGED_BUNDLES);
        for (Outcome outcome : of(session)) {
            if (outcome.instance() > throughInstance) {
                break;
            }
            for (; number <= Math.min(last, outcome.number()); number++) {
                found.add(
                        number == outcome.number()
                                ? outcome
                                : new Outcome(session, number, outcome.instance(), List.of()).withoutResults());
            }
        }
        return found;
    }

    List<Outcome> of(SessionId session) {
        Kept kept = sessions.get(session);
        return kept == null ? List.of() : kept.outcomes;
    }

    void write(OutputStream out) throws IOException {
        List<Outcome> all = sessions.values().stream()
                .flatMap(kept -> kept.outcomes.stream())
                .toList();
        Records.write(out, sink -> sink.putInt(all.size()));
        for (Outcome outcome : all) {
            outcome.write(out);
        }
    }

    /** The ledger is of the same state, and knows whose each session is. */
    static Replies read(InputStream in, Ledger ledger) throws IOException, MalformedException {
        Replies replies = new Replies();
        for (int left = Records.read(in, Integer.BYTES, Source::getInt); left > 0; left--) {
            Outcome outcome = Outcome.read(in);
            Session session = ledger.session(outcome.session());
            if (session == null) {
                throw new MalformedException("a result belongs to no session");
            }
            Kept kept = replies.sessions.computeIfAbsent(outcome.session(), id -> new Kept(session.identity()));
            Source.require(
                    kept.outcomes.isEmpty()
                            || kept.outcomes.get(kept.outcomes.size() - 1).number() < outcome.number(),
                    "a session's results are out of order");
            kept.outcomes.add(outcome);
            replies.count(kept, outcome, 1);
        }
        return replies;
    }
}
