package io.quorate.sql;

import io.quorate.DirectCall;
import io.quorate.LocalFailureException;
import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.TransactionStep;
import io.quorate.sql.engine.Blocked;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Session;
import io.quorate.sql.engine.Unfinished;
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
 * The open transactions for which this replica is the master. Nothing here is replicated state, and nothing here is ever
 * committed, so any of them may be dropped at any time: its driver then replays it.
 *
 * <p>No thread waits for a lock. A call that needs one is put aside, and tried again, in the order of arrival, when a
 * holder ends.
 */
final class Speculations {
    private static final int MAX_OPEN = 512;
    private static final int MAX_OPEN_PER_CALLER = 256;

    /** After this a waiter takes the lock, so a client that stalls or vanishes holds up nobody for longer. */
    private static final Duration LOCK_WAIT = Duration.ofSeconds(2);

    private static final Duration CATCH_UP_WAIT = Duration.ofSeconds(1);
    private static final Duration IDLE = Duration.ofMinutes(1);
    private static final Logger LOG = LoggerFactory.getLogger(Speculations.class);

    /**
     * The heap that all speculations hold at one moment, and all that they have come to hold since the database was made.
     */
    record Holdings(long bytes, long everBytes) {
        static final Holdings NONE = new Holdings(0, 0);

        /** The most of it that they did not hold at an earlier moment. */
        long newSince(Holdings earlier) {
            return Math.min(bytes, everBytes - earlier.everBytes);
        }
    }

    private record Key(String caller, UUID id) {}

    private static final class Speculation {
        final Key key;
        final long connection;
        final Session session;

        @Nullable
        Transaction transaction;

        int held;

        /** When it last ran, or began to wait for its present holders. */
        long sinceNanos;

        Speculation(Key key, long connection, Session session) {
            this.key = key;
            this.connection = connection;
            this.session = session;
        }

        long heldBytes() {
            return transaction == null ? 0 : transaction.heldBytes();
        }
    }

    /** An unanswered call. Without holders, it waits for ordered execution to catch up. */
    private static final class Waiter {
        final DirectCall call;
        final Request.Speculate request;
        Set<Session> holders = Set.of();
        boolean due;

        Waiter(DirectCall call, Request.Speculate request) {
            this.call = call;
            this.request = request;
        }
    }

    private final Database database;
    private final Statements statements;
    private final Shelf shelf;
    private final LongSupplier nanos;
    private final Map<Key, Speculation> open = new HashMap<>();
    private final Map<Session, Speculation> bySession = new HashMap<>();
    private final Map<Speculation, Waiter> waiters = new LinkedHashMap<>();
    private final Deque<Session> idleSessions = new ArrayDeque<>();

    /** The last command executed. After a restore it is not known, and nobody is made to wait. */
    private long position = Long.MAX_VALUE;

    private long everHeldBytes;

    Speculations(Database database, Statements statements, Shelf shelf, LongSupplier nanos) {
        this.database = database;
        this.statements = statements;
        this.shelf = shelf;
        this.nanos = nanos;
    }

    void onSpeculate(DirectCall call, Request.Speculate request) {
        Key key = new Key(call.caller(), request.speculation());
        Speculation speculation = open.get(key);
        if (speculation != null && (waiters.containsKey(speculation) || speculation.held != request.held())) {
            drop(speculation);
            speculation = null;
        }
        if (speculation == null && request.held() > 0) {
            call.reply(Reply.Signal.LOST.encode());
        } else if (speculation == null && !makeRoom(call.caller())) {
            call.reply(Reply.Signal.BEHIND.encode());
        } else {
            speculation = speculation == null ? start(key, call.connection()) : speculation;
            speculation.sinceNanos = nanos.getAsLong();
            waiters.put(speculation, new Waiter(call, request));
        }
        resume();
    }

    /** Ends a speculation, if it is here. Its locks go to nobody until {@link #resume}, so its replay comes first. */
    void end(String caller, UUID id) {
        Speculation speculation = open.get(new Key(caller, id));
        if (speculation != null) {
            drop(speculation);
        }
    }

    void evict(Set<Session> holders) {
        holders.stream().map(bySession::get).filter(Objects::nonNull).toList().forEach(this::drop);
    }

    void evictAll() {
        List.copyOf(open.values()).forEach(this::drop);
    }

    void onDisconnect(long connection) {
        open.values().stream()
                .filter(speculation -> speculation.connection == connection)
                .toList()
                .forEach(this::drop);
        resume();
    }

    void onExecuted(long executed) {
        position = executed;
        fitMemory();
        resume();
    }

    /** Ends the waits that have lasted too long. */
    void onTick() {
        for (Speculation speculation : List.copyOf(open.values())) {
            Waiter waiter = waiters.get(speculation);
            Duration waited = Duration.ofNanos(nanos.getAsLong() - speculation.sinceNanos);
            if (waiter == null) {
                if (waited.compareTo(IDLE) >= 0) {
                    drop(speculation);
                }
            } else if (waiter.holders.isEmpty()) {
                if (waited.compareTo(CATCH_UP_WAIT) >= 0) {
                    finish(speculation, Reply.Signal.BEHIND);
                }
            } else if (!waiter.due && waited.compareTo(LOCK_WAIT) >= 0) {
                evict(waiter.holders);
            }
        }
        resume();
    }

    /** About the heap that all of them hold. */
    long heldBytes() {
        long bytes = 0;
        for (Speculation speculation : open.values()) {
            bytes += speculation.heldBytes();
        }
        return bytes;
    }

    Holdings holdings() {
        return new Holdings(heldBytes(), everHeldBytes);
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** Tries each call that may now get further. */
    void resume() {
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
        Request.Speculate request = waiter.request;
        String caller = speculation.key.caller();
        if (speculation.transaction == null) {
            speculation.transaction = new Transaction(
                    database, speculation.session, statements, caller, shelf.of(caller), Semantics.CURRENT);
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
                    // What it writes next takes the place of other rows, so its growth would not show it.
                    counted = 0;
                    wakeWaitersOn(speculation.session);
                }
            }
            answer(speculation, run(speculation, speculation.transaction, request));
        } catch (Blocked e) {
            waiter.holders = e.holders();
            if (isDeadlocked(speculation)) {
                finish(speculation, new Reply.Conflict(0, "It was in a deadlock with another transaction."));
            }
        } catch (Transaction.Mismatch e) {
            finish(speculation, new Reply.Conflict(0, e.reason));
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            // It must not reach the ordered command or the other caller whose turn woke it.
            LOG.warn("A speculation failed with {}", e.getClass().getName());
            LOG.debug("Its error, which may quote the statement", e);
            waiter.call.fail(
                    new ServiceException("The service threw " + e.getClass().getName()));
            drop(speculation);
        }
        everHeldBytes += Math.max(0, speculation.heldBytes() - counted);
        speculation.sinceNanos = nanos.getAsLong();
    }

    private static Reply run(Speculation speculation, Transaction transaction, Request.Speculate request) {
        try {
            Outcome outcome = transaction.run(request.sql(), request.mayUseSnapshot());
            speculation.held++;
            return new Reply.Answer(0, outcome);
        } catch (Wish.Unmet e) {
            return new Reply.Needs(e.wish.encode());
        } catch (Unfinished e) {
            return Reply.Signal.NEEDS_SNAPSHOT;
        }
    }

    /** Whether all that it waits for, however indirectly, are waiting too. */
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

    /** Drops the longest idle speculation if there are too many, since that costs its driver only a replay. */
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
        Session session = idleSessions.isEmpty() ? database.engine.open() : idleSessions.pop();
        Speculation speculation = new Speculation(key, connection, session);
        open.put(key, speculation);
        bySession.put(session, speculation);
        return speculation;
    }

    private void answer(Speculation speculation, Reply reply) {
        Waiter waiter = waiters.remove(speculation);
        if (waiter != null) {
            waiter.call.reply(reply.encode());
        }
    }

    private void drop(Speculation speculation) {
        finish(speculation, Reply.Signal.LOST);
    }

    private void finish(Speculation speculation, Reply reply) {
        if (open.remove(speculation.key, speculation)) {
            answer(speculation, reply);
            bySession.remove(speculation.session);
            speculation.session.rollBack();
            idleSessions.push(speculation.session);
            wakeWaitersOn(speculation.session);
        }
    }

    private void wakeWaitersOn(Session holder) {
        waiters.values().forEach(waiter -> waiter.due |= waiter.holders.contains(holder));
    }
}
