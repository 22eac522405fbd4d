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
 * The results that clients have not yet acknowledged. A bundle runs only once, so a client that missed a reply can get
 * it only from here. They are replicated state, and are limited to a share of the agreed heap.
 *
 * <ul>
 *   <li>When the limit is reached, results are dropped from the identity that holds the most bytes. A client that
 *       never acknowledges therefore cannot push out the results of one that holds less.
 *   <li>The running batch's results are never dropped, since they have not been sent yet. {@link ResultRoom} bounds
 *       them.
 *   <li>A session's newest entry always stays, if need be without its results, because it shows that all earlier
 *       bundles have run.
 * </ul>
 */
final class Replies {
    /** The memory that each bundle's entry is assumed to take besides its results. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int SMALL_BYTES = 4096;

    /** Release 1.0.0's limits, which apply until the log has an agreed heap. */
    private static final long FIXED_SESSION_BYTES = 64L * Limits.MIB;

    private static final long FIXED_TOTAL_BYTES = 512L * Limits.MIB;

    /**
     * The order of dropping: large results first, since small ones free little, and then old ones, which have probably
     * arrived.
     */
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

    /** The kept results by session, with the least recently active session first. */
    private final Map<SessionId, Kept> sessions = new LinkedHashMap<>();

    private final Holdings<String> holdings = Holdings.byName();
    private final Map<String, NavigableSet<Outcome>> droppable = new HashMap<>();
    private long resultBytes;

    /** The sessions with results in the latest batch. Those results become droppable when a later batch adds one. */
    private final List<Kept> running = new ArrayList<>();

    private long runningInstance = -1;
    private long runningBytes;

    /** How many bytes of one bundle's results are kept. There is such a limit only under release 1.0.0's rules. */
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

    /**
     * Drops results of the identities that hold most. It stops less than one entry above the limit, so any one result
     * fits.
     */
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

    /** Adds an entry to the byte counts if the sign is 1, and subtracts it if the sign is -1. */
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

    /**
     * The results of the session's bundles {@code first} to {@code last} that ran up to this instance. A bundle whose
     * results were dropped gets an empty entry.
     */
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

    /**
     * Reads what {@link #write} wrote. The ledger must come from the same checkpoint, since it names each session's
     * identity.
     */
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
