package io.quorate.sql.execution;

import io.quorate.DirectCall;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.LockConflictException;
import io.quorate.sql.engine.QueryStoppedException;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.reservation.ReservationRequest;
import io.quorate.sql.state.DatabaseState;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open transactions for which this replica is the master. Each runs here speculatively, outside the agreed order,
 * so that its statements are answered without consensus.
 *
 * <p>Nothing here is replicated state, and nothing here is ever committed: a commit is an ordered command that runs the
 * transaction again on every replica. So a speculation may be dropped at any time, and its driver then sends its
 * transcript again.
 *
 * <p>No thread waits for a lock, because that would block ordered execution. A call that needs a lock is put aside, and
 * is tried again, in the order of arrival, when a holder ends.
 */
public final class SpeculativeTransactions {
    private static final int MAX_OPEN = 512;
    private static final int MAX_OPEN_PER_CALLER = 256;

    /**
     * After this long, the holders of a lock are dropped in favour of the waiter, so a client that stalls or vanishes
     * blocks nobody for longer.
     */
    private static final Duration LOCK_WAIT = Duration.ofSeconds(2);

    private static final Duration CATCH_UP_WAIT = Duration.ofSeconds(1);
    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Logger LOG = LoggerFactory.getLogger(SpeculativeTransactions.class);

    /**
     * The heap that the speculations hold at one moment.
     *
     * @param bytes what they hold now
     * @param everBytes all that they have taken since the database was created, whether or not it has been freed
     */
    public record HeapUsage(long bytes, long everBytes) {
        public static final HeapUsage NONE = new HeapUsage(0, 0);

        /** Returns an upper bound on how much of the heap held now was taken after an earlier moment. */
        public long newSince(HeapUsage earlier) {
            return Math.min(bytes, everBytes - earlier.everBytes);
        }
    }

    private record Key(String caller, UUID id) {}

    private static final class Speculation {
        final Key key;
        final long connection;
        final EngineSession session;

        @Nullable
        ReplayableTransaction transaction;

        /** How many steps of the transaction's transcript it has executed. */
        int held;

        /** When it last ran, or began to wait for its present holders. */
        long sinceNanos;

        Speculation(Key key, long connection, EngineSession session) {
            this.key = key;
            this.connection = connection;
            this.session = session;
        }

        long heldBytes() {
            return transaction == null ? 0 : transaction.heldBytes();
        }
    }

    /**
     * A call that has not been answered yet. It waits for the holders of a lock or, if there are none, for this replica
     * to execute the last command that the driver has seen.
     */
    private static final class Waiter {
        final DirectCall call;
        final SqlRequest.Speculate request;
        Set<EngineSession> holders = Set.of();
        /** Whether a holder has freed locks, so that the call should be tried again. */
        boolean due;

        Waiter(DirectCall call, SqlRequest.Speculate request) {
            this.call = call;
            this.request = request;
        }
    }

    private final DatabaseState database;
    private final ParsedStatementCache statements;
    private final ResultPageCache pageCache;
    private final LongSupplier nanos;
    private final Map<Key, Speculation> open = new HashMap<>();
    private final Map<EngineSession, Speculation> bySession = new HashMap<>();
    private final Map<Speculation, Waiter> waiters = new LinkedHashMap<>();
    private final Deque<EngineSession> idleSessions = new ArrayDeque<>();

    /** The position of the last command executed. It is unknown after a restore, and then no call waits for it. */
    private long position = Long.MAX_VALUE;

    private long everHeldBytes;

    public SpeculativeTransactions(
            DatabaseState database, ParsedStatementCache statements, ResultPageCache pageCache, LongSupplier nanos) {
        this.database = database;
        this.statements = statements;
        this.pageCache = pageCache;
        this.nanos = nanos;
    }

    public void onSpeculate(DirectCall call, SqlRequest.Speculate request) {
        Key key = new Key(call.caller(), request.speculation());
        Speculation speculation = open.get(key);
        if (speculation != null && (waiters.containsKey(speculation) || speculation.held != request.held())) {
            drop(speculation);
            speculation = null;
        }
        if (speculation == null && request.held() > 0) {
            call.reply(SqlReply.Signal.LOST.encode());
        } else if (speculation == null && !makeRoom(call.caller())) {
            call.reply(SqlReply.Signal.BEHIND.encode());
        } else {
            speculation = speculation == null ? start(key, call.connection()) : speculation;
            speculation.sinceNanos = nanos.getAsLong();
            waiters.put(speculation, new Waiter(call, request));
        }
        resume();
    }

    /**
     * Ends a speculation, if this replica has it. Its waiters do not run until {@link #resume}, so that the replay of
     * its commit gets its locks first.
     */
    public void end(String caller, UUID id) {
        Speculation speculation = open.get(new Key(caller, id));
        if (speculation != null) {
            drop(speculation);
        }
    }

    public void evict(Set<EngineSession> holders) {
        holders.stream().map(bySession::get).filter(Objects::nonNull).toList().forEach(this::drop);
    }

    public void evictAll() {
        List.copyOf(open.values()).forEach(this::drop);
    }

    public void onDisconnect(long connection) {
        open.values().stream()
                .filter(speculation -> speculation.connection == connection)
                .toList()
                .forEach(this::drop);
        resume();
    }

    public void onExecuted(long executed) {
        position = executed;
        fitMemory();
        resume();
    }

    /** Ends the waits that have lasted too long. */
    public void onTick() {
        for (Speculation speculation : List.copyOf(open.values())) {
            Waiter waiter = waiters.get(speculation);
            Duration waited = Duration.ofNanos(nanos.getAsLong() - speculation.sinceNanos);
            if (waiter == null) {
                if (waited.compareTo(IDLE) >= 0) {
                    drop(speculation);
                }
            } else if (waiter.holders.isEmpty()) {
                if (waited.compareTo(CATCH_UP_WAIT) >= 0) {
                    finish(speculation, SqlReply.Signal.BEHIND);
                }
            } else if (!waiter.due && waited.compareTo(LOCK_WAIT) >= 0) {
                evict(waiter.holders);
            }
        }
        resume();
    }

    /** Estimates the heap that all speculations hold. */
    public long heldBytes() {
        long bytes = 0;
        for (Speculation speculation : open.values()) {
            bytes += speculation.heldBytes();
        }
        return bytes;
    }

    public HeapUsage heapUsage() {
        return new HeapUsage(heldBytes(), everHeldBytes);
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    /** Retries every waiting call that may now be able to go on. */
    public void resume() {
        for (Speculation next = nextDue(); next != null; next = nextDue()) {
            advance(next, Objects.requireNonNull(waiters.get(next)));
            fitMemory();
        }
    }

    /** While the speculations hold more than there is room for, drops the largest of the identity that holds the most. */
    private void fitMemory() {
        long excess = heldBytes() - database.engine.memory().transactionBytes();
        while (excess > 0) {
            Map<String, Long> byCaller = new HashMap<>();
            open.values().forEach(each -> byCaller.merge(each.key.caller(), each.heldBytes(), Long::sum));
            Speculation largest = Collections.max(
                    open.values(),
                    Comparator.<Speculation>comparingLong(each -> byCaller.getOrDefault(each.key.caller(), 0L))
                            .thenComparingLong(Speculation::heldBytes));
            excess -= largest.heldBytes();
            drop(largest);
        }
    }

    private @Nullable Speculation nextDue() {
        for (Map.Entry<Speculation, Waiter> entry : waiters.entrySet()) {
            Waiter waiter = entry.getValue();
            if (waiter.due || (waiter.holders.isEmpty() && waiter.request.after() <= position)) {
                return entry.getKey();
            }
        }
        return null;
    }

    private void advance(Speculation speculation, Waiter waiter) {
        SqlRequest.Speculate request = waiter.request;
        String caller = speculation.key.caller();
        if (speculation.transaction == null) {
            speculation.transaction = new ReplayableTransaction(
                    database,
                    speculation.session,
                    statements,
                    caller,
                    pageCache.of(caller),
                    StatementSemantics.CURRENT);
        }
        waiter.due = false;
        long counted = 0;
        try {
            counted = speculation.heldBytes();
            for (TransactionStep step : request.steps()
                    .subList(speculation.held - request.held(), request.steps().size())) {
                speculation.transaction.replay(step);
                speculation.held++;
                if (step instanceof TransactionStep.RollbackTo) {
                    // Rows written after the rollback replace those that were freed, so the net growth would not show
                    // them.
                    counted = 0;
                    wakeWaitersOn(speculation.session);
                }
            }
            answer(speculation, run(speculation, speculation.transaction, request));
        } catch (LockConflictException e) {
            waiter.holders = e.holders();
            if (isDeadlocked(speculation)) {
                finish(speculation, new SqlReply.Conflict(0, "It was in a deadlock with another transaction."));
            }
        } catch (ReplayableTransaction.Mismatch e) {
            finish(speculation, new SqlReply.Conflict(0, e.reason));
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            // This may be running after an ordered command or another caller's call, which must not fail because of it.
            LOG.warn("A speculation failed with {}", e.getClass().getName());
            LOG.debug("Its error, which may quote the statement", e);
            waiter.call.fail(
                    new ServiceException("The service threw " + e.getClass().getName()));
            drop(speculation);
        }
        everHeldBytes += Math.max(0, speculation.heldBytes() - counted);
        speculation.sinceNanos = nanos.getAsLong();
    }

    private static SqlReply run(
            Speculation speculation, ReplayableTransaction transaction, SqlRequest.Speculate request) {
        try {
            StatementOutcome outcome = transaction.run(request.sql(), request.mayUseSnapshot());
            speculation.held++;
            return new SqlReply.Answer(0, outcome);
        } catch (ReservationRequest.Needed e) {
            return new SqlReply.NeedsReservation(e.wanted.encode());
        } catch (QueryStoppedException e) {
            return SqlReply.Signal.NEEDS_SNAPSHOT;
        }
    }

    /** Whether every speculation that this one waits for, directly or indirectly, is waiting for a lock too. */
    private boolean isDeadlocked(Speculation start) {
        Set<Speculation> seen = new HashSet<>(Set.of(start));
        Deque<Speculation> next = new ArrayDeque<>(seen);
        while (!next.isEmpty()) {
            Waiter waiter = waiters.get(next.pop());
            if (waiter == null || waiter.due || waiter.holders.isEmpty()) {
                return false;
            }
            waiter.holders.stream().map(bySession::get).filter(seen::add).forEach(next::add);
        }
        return true;
    }

    /**
     * Returns whether there is room for one more speculation. If there are too many, it drops the one that has been
     * idle longest, which costs that one's driver only a replay.
     */
    private boolean makeRoom(String caller) {
        if (open.size() < MAX_OPEN_PER_CALLER) {
            return true;
        }
        List<Speculation> own = open.values().stream()
                .filter(speculation -> speculation.key.caller().equals(caller))
                .toList();
        if (own.size() < MAX_OPEN_PER_CALLER && open.size() < MAX_OPEN) {
            return true;
        }
        Optional<Speculation> idlest = (own.size() < MAX_OPEN_PER_CALLER ? open.values() : own)
                .stream()
                        .filter(speculation -> !waiters.containsKey(speculation))
                        .min(Comparator.comparingLong(speculation -> speculation.sinceNanos));
        idlest.ifPresent(this::drop);
        return idlest.isPresent();
    }

    private Speculation start(Key key, long connection) {
        EngineSession session = idleSessions.isEmpty() ? database.engine.open() : idleSessions.pop();
        Speculation speculation = new Speculation(key, connection, session);
        open.put(key, speculation);
        bySession.put(session, speculation);
        return speculation;
    }

    private void answer(Speculation speculation, SqlReply reply) {
        Waiter waiter = waiters.remove(speculation);
        if (waiter != null) {
            waiter.call.reply(reply.encode());
        }
    }

    private void drop(Speculation speculation) {
        finish(speculation, SqlReply.Signal.LOST);
    }

    private void finish(Speculation speculation, SqlReply reply) {
        if (open.remove(speculation.key, speculation)) {
            answer(speculation, reply);
            bySession.remove(speculation.session);
            speculation.session.rollBack();
            idleSessions.push(speculation.session);
            wakeWaitersOn(speculation.session);
        }
    }

    private void wakeWaitersOn(EngineSession holder) {
        waiters.values().forEach(waiter -> waiter.due |= waiter.holders.contains(holder));
    }
}
