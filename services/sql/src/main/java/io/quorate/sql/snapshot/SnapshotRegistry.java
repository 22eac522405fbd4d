package io.quorate.sql.snapshot;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.execution.ParsedStatementCache;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.SpeculativeTransactions;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.state.SchemaMigration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that this replica keeps for read-only transactions and long queries, within limits on their number, age
 * and memory.
 *
 * <p>An ordered command opens a snapshot, so every replica's shows the same state. Snapshots are not replicated state,
 * however, and a replica may give one up at any time. The driver needs only f+1 replicas to have it, and otherwise
 * opens another. No ordered command's reply may depend on what is kept here.
 */
public final class SnapshotRegistry implements SchemaMigration.SnapshotReaders {
    private static final Duration LONGEST_LIFE = Duration.ofHours(1);
    private static final Duration LONGEST_IDLE = Duration.ofMinutes(10);

    /**
     * How long a snapshot is kept if no query arrives. A driver sends its first query at once, so such a snapshot comes
     * from a replayed log or from a client that is gone.
     */
    private static final Duration LONGEST_UNCLAIMED = Duration.ofSeconds(10);

    /** If there is no room for a new snapshot, one that has been idle this long may be closed. */
    private static final Duration IDLE_WHEN_FULL = Duration.ofSeconds(5);

    private static final Duration CATCH_UP_WAIT = Duration.ofSeconds(10);
    private static final Duration INTERRUPT_INTERVAL = Duration.ofMillis(20);
    private static final int REMEMBERED_ENDS = 4096;

    /**
     * The snapshots' own structures may take the memory budget divided by this. The old rows that they keep are counted
     * separately.
     */
    private static final int BUDGET_PARTS = 8;

    private record Key(String caller, UUID id) {}

    /** A query that has come before this replica has executed the command that opens its snapshot. */
    private record EarlyQuery(DirectCall call, SqlRequest.ReadSnapshot request, long sinceNanos) {}

    private final DatabaseState database;
    private final SpeculativeTransactions speculations;
    private final ParsedStatementCache statements;
    private final ResultPageCache pageCache;
    private final SnapshotQueryThreads threads;
    private final LongSupplier nanos;

    /** The open snapshots, oldest first. */
    private final Map<Key, OpenSnapshot> open = new LinkedHashMap<>();

    /** The snapshots that have been given up, but whose query has not stopped yet. */
    private final List<OpenSnapshot> ending = new ArrayList<>();

    private final Map<Key, EarlyQuery> early = new HashMap<>();

    /** The snapshots that their drivers ended before this replica executed the command that opens them. */
    private final Set<Key> endedEarly = new LinkedHashSet<>();

    /** The position of the last command executed, or 0 if there has been none since a restore. */
    private long position;

    public SnapshotRegistry(
            DatabaseState database,
            SpeculativeTransactions speculations,
            ParsedStatementCache statements,
            ResultPageCache pageCache,
            SnapshotQueryThreads threads,
            LongSupplier nanos) {
        this.database = database;
        this.speculations = speculations;
        this.statements = statements;
        this.pageCache = pageCache;
        this.threads = threads;
        this.nanos = nanos;
    }

    /**
     * Opens a snapshot of the current state, if there is room. The command's reply must not depend on whether there
     * was.
     */
    public void open(Command command, UUID id, UUID token) {
        Key key = new Key(command.caller(), id);
        if (endedEarly.remove(key) || open.containsKey(key) || !makeRoom(command)) {
            return;
        }
        EngineSnapshot rows = database.engine.snapshot();
        if (rows != null) {
            open.put(key, new OpenSnapshot(rows, database, speculations.heapUsage(), command, token, threads, nanos));
        }
    }

    public void onRead(DirectCall call, SqlRequest.ReadSnapshot request) {
        Key key = new Key(call.caller(), request.snapshot());
        OpenSnapshot snapshot = open.get(key);
        if (snapshot != null && snapshot.token.equals(request.token())) {
            snapshot.read(new SnapshotQuery(
                    call, request, database.rights.of(call.caller()), statements, pageCache.of(call.caller())));
        } else if (snapshot == null && request.position() > position) {
            lose(early.put(key, new EarlyQuery(call, request, nanos.getAsLong())));
        } else {
            call.reply(SqlReply.Signal.LOST.encode());
        }
    }

    public void stopQuery(String caller, UUID id) {
        Key key = new Key(caller, id);
        lose(early.remove(key));
        OpenSnapshot snapshot = open.get(key);
        if (snapshot != null) {
            snapshot.stopQuery();
        }
    }

    public void end(String caller, UUID id) {
        Key key = new Key(caller, id);
        lose(early.remove(key));
        if (open.containsKey(key)) {
            end(key);
        } else if (endedEarly.add(key) && endedEarly.size() > REMEMBERED_ENDS) {
            endedEarly.remove(endedEarly.iterator().next());
        }
    }

    /**
     * Stops all queries, and returns once the engine may change its tables. If the engine can keep snapshots through a
     * definition, the queries run again at {@link #resume}. Otherwise all snapshots are closed.
     */
    public void suspend() {
        if (database.engine.keepsSnapshotsThroughDefinitions()) {
            open.values().forEach(OpenSnapshot::suspend);
            awaitQueries();
        } else {
            endAll();
        }
    }

    @Override
    public void loseTable(String table, long discardedBytes) {
        open.values().forEach(snapshot -> snapshot.lose(table));
        database.engine
                .memory()
                .retainedBySnapshots()
                .onChanged(table, discardedBytes, database.engine.heapBytes(table));
    }

    public void resume() {
        open.values().forEach(OpenSnapshot::resume);
    }

    /** Closes the oldest snapshots until the rest fit in the memory that open transactions leave free. */
    @Override
    public void fitMemory() {
        while (!open.isEmpty() && keptBytes() > database.engine.memory().transactionBytes()) {
            end(open.keySet().iterator().next());
        }
    }

    /**
     * Estimates the heap taken by the old rows that snapshots keep and by the rows of speculative transactions. A
     * snapshot in the heap also keeps alive the uncommitted rows that existed when it was opened, even after they are
     * rolled back. A row that several snapshots keep is counted once.
     */
    private long keptBytes() {
        DatabaseMemory memory = database.engine.memory();
        long bytes = memory.retainedBySnapshots().bytes();
        SpeculativeTransactions.HeapUsage earlier = SpeculativeTransactions.HeapUsage.NONE;
        if (memory.rowsInHeap()) {
            for (OpenSnapshot snapshot : open.values()) {
                bytes += snapshot.speculated.newSince(earlier);
                earlier = snapshot.speculated;
            }
        }
        return bytes + speculations.heapUsage().newSince(earlier);
    }

    /** Closes all snapshots, and waits until their queries have stopped. */
    private void endAll() {
        endIf(snapshot -> true);
        awaitQueries();
    }

    private void awaitQueries() {
        boolean interrupted = false;
        for (OpenSnapshot snapshot : all()) {
            while (snapshot.isRunning()) {
                snapshot.interruptIfStopped();
                try {
                    snapshot.awaitQuery(INTERRUPT_INTERVAL);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        ending.clear();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Closes all snapshots and answers all waiting queries, before the database is closed. */
    public void close() {
        early.values().forEach(SnapshotRegistry::lose);
        early.clear();
        endAll();
    }

    public void onDisconnect(long connection) {
        early.values().removeIf(query -> query.call().connection() == connection);
        endIf(snapshot -> snapshot.isOn(connection));
    }

    public void onExecuted(long executed) {
        position = executed;
        fitMemory();
        for (EarlyQuery query : takeEarly(each -> each.request().position() <= executed)) {
            try {
                onRead(query.call(), query.request());
            } catch (SqlProtocolException e) {
                // One caller's malformed query must not make the ordered command that has just run fail.
                lose(query);
            }
        }
    }

    /**
     * Closes the snapshots and ends the waits that have lasted too long. Returns the snapshots on which the caller
     * should call {@link OpenSnapshot#interruptIfStopped}.
     */
    public List<OpenSnapshot> onTick() {
        takeEarly(query -> since(query.sinceNanos()).compareTo(CATCH_UP_WAIT) >= 0)
                .forEach(SnapshotRegistry::lose);
        endIf(snapshot -> since(snapshot.openedNanos).compareTo(LONGEST_LIFE) >= 0
                || snapshot.idle().compareTo(snapshot.isUnclaimed() ? LONGEST_UNCLAIMED : LONGEST_IDLE) >= 0);
        fitMemory();
        ending.removeIf(snapshot -> !snapshot.isRunning());
        return all();
    }

    /** How many snapshots and waiting queries there are. */
    public int size() {
        ending.removeIf(snapshot -> !snapshot.isRunning());
        return open.size() + ending.size() + early.size();
    }

    private boolean makeRoom(Command command) {
        long mostBytes = command.memoryBudget() / BUDGET_PARTS - OpenSnapshot.bytesFor(database.schema);
        while (open.size() >= database.engine.mostSnapshots()
                || (!open.isEmpty()
                        && open.values().stream()
                                        .mapToLong(each -> each.ownBytes)
                                        .sum()
                                > mostBytes)) {
            if (!endOneFor(command)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Closes one snapshot to make room, and returns whether it could. A snapshot that is in use is closed only for an
     * identity that has at least two fewer than its owner. Otherwise it is better to refuse the new one, whose
     * transaction has read nothing yet and can wait.
     */
    private boolean endOneFor(Command command) {
        Map<String, Long> held =
                open.keySet().stream().collect(Collectors.groupingBy(Key::caller, Collectors.counting()));
        long own = held.getOrDefault(command.caller(), 0L);
        Optional<Key> victim = open.entrySet().stream()
                .filter(entry -> {
                    long theirs = held.getOrDefault(entry.getKey().caller(), 0L);
                    return theirs > own + 1 || (theirs >= own && isStale(entry.getValue(), command));
                })
                .max(Comparator.<Map.Entry<Key, OpenSnapshot>, Boolean>comparing(
                                entry -> isStale(entry.getValue(), command))
                        .thenComparing(entry -> held.getOrDefault(entry.getKey().caller(), 0L))
                        .thenComparing(entry -> entry.getValue().idle()))
                .map(Map.Entry::getKey);
        victim.ifPresent(this::end);
        return victim.isPresent();
    }

    /**
     * Whether a snapshot seems abandoned. The agreed time is checked as well as the local clock, because a replica that
     * is catching up executes old commands much faster than they were first sent.
     */
    private static boolean isStale(OpenSnapshot snapshot, Command command) {
        return snapshot.idle().compareTo(IDLE_WHEN_FULL) >= 0
                || (snapshot.isUnclaimed()
                        && snapshot.agreedTime.plus(IDLE_WHEN_FULL).isBefore(command.time()));
    }

    private List<OpenSnapshot> all() {
        return Stream.concat(open.values().stream(), ending.stream()).toList();
    }

    private void endIf(Predicate<OpenSnapshot> test) {
        open.entrySet().stream()
                .filter(entry -> test.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::end);
    }

    private void end(Key key) {
        OpenSnapshot snapshot = Objects.requireNonNull(open.remove(key));
        snapshot.end();
        if (snapshot.isRunning()) {
            ending.add(snapshot);
        }
    }

    private List<EarlyQuery> takeEarly(Predicate<EarlyQuery> test) {
        if (early.isEmpty()) {
            return List.of();
        }
        List<EarlyQuery> taken = early.values().stream().filter(test).toList();
        taken.forEach(query ->
                early.remove(new Key(query.call().caller(), query.request().snapshot())));
        return taken;
    }

    private Duration since(long earlierNanos) {
        return Duration.ofNanos(nanos.getAsLong() - earlierNanos);
    }

    private static void lose(@Nullable EarlyQuery query) {
        if (query != null) {
            query.call().reply(SqlReply.Signal.LOST.encode());
        }
    }
}
