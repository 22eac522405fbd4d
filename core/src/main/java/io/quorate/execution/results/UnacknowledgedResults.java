package io.quorate.execution.results;

import static java.util.Objects.requireNonNull;

import io.quorate.accounting.UsageByHolder;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.codec.RecordStreams;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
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
 *   <li>The running batch's results are never dropped, since they have not been sent yet. {@link BatchResultBudget} bounds
 *       them.
 *   <li>A session's newest entry always stays, if need be without its results, because it shows that all earlier
 *       bundles have run.
 * </ul>
 */
public final class UnacknowledgedResults {
    /** The memory that each bundle's entry is assumed to take besides its results. */
    private static final int OVERHEAD_BYTES = 256;

    private static final int SMALL_BYTES = 4096;

    /** Release 1.0.0's limits, which apply until the log has an agreed heap. */
    private static final long FIXED_SESSION_BYTES = 64L * ProtocolLimits.MIB;

    private static final long FIXED_TOTAL_BYTES = 512L * ProtocolLimits.MIB;

    /**
     * The order of dropping: large results first, since small ones free little, and then old ones, which have probably
     * arrived.
     */
    private static final Comparator<BundleResults> DISPENSABLE = Comparator.<BundleResults>comparingInt(
                    outcome -> outcome.bytes() > SMALL_BYTES ? 0 : 1)
            .thenComparingLong(BundleResults::instance)
            .thenComparingLong(outcome -> outcome.session().instance())
            .thenComparingLong(outcome -> outcome.session().tag())
            .thenComparingLong(BundleResults::number);

    private static final class SessionResults {
        final String identity;
        final List<BundleResults> outcomes = new ArrayList<>();
        long resultBytes;
        long lastInstance = -1;

        SessionResults(String identity) {
            this.identity = identity;
        }
    }

    /** The kept results by session, with the least recently active session first. */
    private final Map<SessionId, SessionResults> sessions = new LinkedHashMap<>();

    private final UsageByHolder<String> usage = UsageByHolder.byName();
    private final Map<String, NavigableSet<BundleResults>> droppable = new HashMap<>();
    private long resultBytes;

    /** The sessions with results in the latest batch. Those results become droppable when a later batch adds one. */
    private final List<SessionResults> running = new ArrayList<>();

    private long runningInstance = -1;
    private long runningBytes;

    /** How many bytes of one bundle's results are kept. There is such a limit only under release 1.0.0's rules. */
    public static long mostBundleBytes(LedgerSession session, @Nullable HeapShares heap) {
        return heap == null ? FIXED_SESSION_BYTES + session.maxReplyBytes() : Long.MAX_VALUE;
    }

    public void add(LedgerSession session, long acknowledged, BundleResults outcome, @Nullable HeapShares heap) {
        if (outcome.instance() != runningInstance) {
            begin(outcome.instance());
        }
        SessionResults kept = sessions.remove(session.id());
        kept = kept == null ? new SessionResults(session.identity()) : kept;
        sessions.put(session.id(), kept);
        while (!kept.outcomes.isEmpty() && kept.outcomes.get(0).number() < acknowledged) {
            count(kept, kept.outcomes.remove(0), -1);
        }
        if (heap != null) {
            kept.outcomes.removeIf(BundleResults::isEmpty);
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
        for (SessionResults kept : running) {
            for (BundleResults outcome : kept.outcomes) {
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
        while (usage.total() > mostBytes) {
            BundleResults first = requireNonNull(droppable.get(usage.largest())).first();
            if (usage.total() - first.bytes() - OVERHEAD_BYTES < mostBytes) {
                return;
            }
            SessionResults kept = requireNonNull(sessions.get(first.session()));
            count(kept, first, -1);
            int place = kept.outcomes.indexOf(first);
            if (place == kept.outcomes.size() - 1) {
                kept.outcomes.set(place, first.withoutResults());
            } else {
                kept.outcomes.remove(place);
            }
        }
    }

    private void keepFixedLimits(SessionResults newest, long sessionBytes) {
        shrink(newest, sessionBytes);
        for (Iterator<SessionResults> idlest = sessions.values().iterator(); resultBytes > FIXED_TOTAL_BYTES; ) {
            shrink(idlest.next(), 0);
        }
    }

    private void shrink(SessionResults kept, long mostBytes) {
        for (int i = 0; kept.resultBytes > mostBytes; i++) {
            count(kept, kept.outcomes.set(i, kept.outcomes.get(i).withoutResults()), -1);
        }
    }

    /** Adds an entry to the byte counts if the sign is 1, and subtracts it if the sign is -1. */
    private void count(SessionResults kept, BundleResults outcome, int sign) {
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

    private void hold(SessionResults kept, BundleResults outcome, int sign) {
        usage.add(kept.identity, sign * (outcome.bytes() + OVERHEAD_BYTES));
        NavigableSet<BundleResults> own = droppable.computeIfAbsent(kept.identity, first -> new TreeSet<>(DISPENSABLE));
        if (sign > 0) {
            own.add(outcome);
        } else if (own.remove(outcome) && own.isEmpty()) {
            droppable.remove(kept.identity);
        }
    }

    public long bytes() {
        return resultBytes;
    }

    public void forget(SessionId session) {
        SessionResults kept = sessions.remove(session);
        if (kept != null) {
            kept.outcomes.forEach(outcome -> count(kept, outcome, -1));
            kept.outcomes.clear();
        }
    }

    /**
     * The results of the session's bundles {@code first} to {@code last} that ran up to this instance. A bundle whose
     * results were dropped gets an empty entry.
     */
    public List<BundleResults> of(SessionId session, long first, long last, long throughInstance) {
        List<BundleResults> found = new ArrayList<>(1);
        long number = Math.max(first, last - ProtocolLimits.UNACKNOWLEDGED_BUNDLES);
        for (BundleResults outcome : of(session)) {
            if (outcome.instance() > throughInstance) {
                break;
            }
            for (; number <= Math.min(last, outcome.number()); number++) {
                found.add(
                        number == outcome.number()
                                ? outcome
                                : new BundleResults(session, number, outcome.instance(), List.of()).withoutResults());
            }
        }
        return found;
    }

    public List<BundleResults> of(SessionId session) {
        SessionResults kept = sessions.get(session);
        return kept == null ? List.of() : kept.outcomes;
    }

    public void write(OutputStream out) throws IOException {
        List<BundleResults> all = sessions.values().stream()
                .flatMap(kept -> kept.outcomes.stream())
                .toList();
        RecordStreams.write(out, writer -> writer.putInt(all.size()));
        for (BundleResults outcome : all) {
            outcome.write(out);
        }
    }

    /**
     * Reads what {@link #write} wrote. The ledger must come from the same checkpoint, since it names each session's
     * identity.
     */
    public static UnacknowledgedResults read(InputStream in, Ledger ledger) throws IOException, MalformedException {
        UnacknowledgedResults replies = new UnacknowledgedResults();
        for (int left = RecordStreams.read(in, Integer.BYTES, ByteReader::getInt); left > 0; left--) {
            BundleResults outcome = BundleResults.read(in);
            LedgerSession session = ledger.session(outcome.session());
            if (session == null) {
                throw new MalformedException("a result belongs to no session");
            }
            SessionResults kept =
                    replies.sessions.computeIfAbsent(outcome.session(), id -> new SessionResults(session.identity()));
            ByteReader.require(
                    kept.outcomes.isEmpty()
                            || kept.outcomes.get(kept.outcomes.size() - 1).number() < outcome.number(),
                    "a session's results are out of order");
            kept.outcomes.add(outcome);
            replies.count(kept, outcome, 1);
        }
        return replies;
    }
}
