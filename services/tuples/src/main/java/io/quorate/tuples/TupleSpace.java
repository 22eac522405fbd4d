package io.quorate.tuples;

import io.quorate.Client;
import io.quorate.clientthreads.BackgroundCalls;
import io.quorate.tuples.wire.TupleLimits;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;
import io.quorate.tuples.wire.TupleTerms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One named space of a cluster that runs the tuple space. Thread-safe, and as cheap to make as to keep.
 *
 * <p>Every operation is linearizable. Among matches the oldest wins, and tuples that the caller has no right to, or that
 * are on loan, do not match. Waiters are served in the order in which they came; their timeouts are in agreed time, and
 * add to the client's. Calls fail as a {@link Client}'s do: with a {@link io.quorate.RefusedException} at a limit, a
 * {@link io.quorate.DeniedException} without a right, and a {@link io.quorate.ServiceException} if the space is missing.
 */
public final class TupleSpace {
    /** The name of the space that always exists. */
    public static final String DEFAULT = TupleRequest.DEFAULT_SPACE;

    private final Client client;
    private final String name;

    /** The default space. The client stays the caller's to close. */
    public TupleSpace(Client client) {
        this(client, DEFAULT);
    }

    /**
     * A space that {@link Spaces#create} has made, or will.
     *
     * @throws IllegalArgumentException if no space can have this name
     */
    public TupleSpace(Client client, String name) {
        this.client = client;
        this.name = TupleLimits.name(name);
    }

    /** Inserts a tuple, and returns its number, which is greater than that of every earlier tuple. */
    public long out(Tuple tuple) {
        return out(tuple, Terms.PLAIN);
    }

    /** Inserts a tuple on these terms, and returns its number. */
    public long out(Tuple tuple, Terms terms) {
        return atomically(Operation.out(tuple, terms)).number(0);
    }

    /** Inserts up to 10,000 tuples in their order, all or none. */
    public void outAll(List<Tuple> tuples, Terms terms) {
        atomically(tuples.stream().map(tuple -> Operation.out(tuple, terms)).toList());
    }

    /** Reads the oldest match, if there is one. */
    public Optional<Tuple> rdp(Pattern pattern) {
        return atomically(Operation.rdp(pattern)).first();
    }

    /** Takes the oldest match, if there is one. */
    public Optional<Tuple> inp(Pattern pattern) {
        return atomically(Operation.inp(pattern)).first();
    }

    /** Reads the oldest matches, up to a limit of at most 10,000. It is refused if they have over 8 MiB. */
    public List<Tuple> rdAll(Pattern pattern, int limit) {
        return atomically(Operation.rdAll(pattern, limit)).tuples(0);
    }

    /** Takes the oldest matches, within the limits of {@link #rdAll}. */
    public List<Tuple> inAll(Pattern pattern, int limit) {
        return atomically(Operation.inAll(pattern, limit)).tuples(0);
    }

    /**
     * Reads any number of matches, oldest first, a page at a time as they are needed. It is not one step: it gives every
     * tuple that matches throughout, once, and may give those that come or go meanwhile.
     */
    public Iterable<Tuple> scan(Pattern pattern) {
        return () -> new TupleScanIterator(after -> atomically(new Operation(new TupleOperation(
                TupleOperation.Kind.PAGE,
                false,
                pattern.bytes,
                TupleOperation.NONE,
                TupleTerms.PLAIN,
                TupleLimits.MANY,
                after))));
    }

    /** Counts the matches. */
    public long count(Pattern pattern) {
        return atomically(Operation.count(pattern)).number(0);
    }

    /** As {@link #cas(Pattern, Tuple, Terms)}, on plain terms. */
    public boolean cas(Pattern pattern, Tuple tuple) {
        return cas(pattern, tuple, Terms.PLAIN);
    }

    /**
     * Inserts a tuple only if nothing matches, and says whether it did. So that it is exclusive, it also sees tuples on
     * loan and those that the caller may not read: whoever may insert can test a guess about any tuple.
     */
    public boolean cas(Pattern pattern, Tuple tuple, Terms terms) {
        return atomically(Operation.cas(pattern, tuple, terms)).succeeded(0);
    }

    /** As {@link #replace(Pattern, Tuple, Terms)}, on plain terms. */
    public Optional<Tuple> replace(Pattern pattern, Tuple tuple) {
        return replace(pattern, tuple, Terms.PLAIN);
    }

    /** Takes the oldest match and inserts a tuple, as the newest and on its own terms, only if something matches. */
    public Optional<Tuple> replace(Pattern pattern, Tuple tuple, Terms terms) {
        return atomically(Operation.replace(pattern, tuple, terms)).first();
    }

    /** Has the oldest match that the caller may take end after this time from now, and says whether there was one. */
    public boolean renew(Pattern pattern, Duration ttl) {
        return atomically(Operation.renew(pattern, ttl)).succeeded(0);
    }

    /** Reads the oldest match, or waits for one. */
    public Optional<Tuple> rd(Pattern pattern, Duration timeout) throws InterruptedException {
        return reading(pattern, timeout).await(client);
    }

    /** Reads the oldest matches once there are so many at one moment, at most 10,000. At the timeout it gives none. */
    public List<Tuple> rd(Pattern pattern, int count, Duration timeout) throws InterruptedException {
        return reading(pattern, count, timeout).await(client);
    }

    /** Waits until so many tuples match at one moment, at most 10,000, without fetching them. It is false at the timeout. */
    public boolean awaitCount(Pattern pattern, int count, Duration timeout) throws InterruptedException {
        return counting(pattern, count, timeout).await(client);
    }

    /**
     * Takes the oldest match, or waits for one. A call that times out or throws {@link InterruptedException} took nothing.
     * If a tuple came just before the interrupt, it is returned, and the thread stays interrupted.
     */
    public Optional<Tuple> in(Pattern pattern, Duration timeout) throws InterruptedException {
        return taking(pattern, timeout).await(client);
    }

    /** As {@link #in}, but the tuple comes back unless it is {@linkplain Loan#consume consumed} within the lease. */
    public Optional<Loan> borrow(Pattern pattern, Duration lease, Duration timeout) throws InterruptedException {
        return borrowing(pattern, lease, timeout).await(client);
    }

    /** Starts {@link #rd(Pattern, Duration)}. */
    public Wait<Optional<Tuple>> submitRd(Pattern pattern, Duration timeout) {
        return new Wait<>(background(), reading(pattern, timeout));
    }

    /** Starts {@link #rd(Pattern, int, Duration)}. */
    public Wait<List<Tuple>> submitRd(Pattern pattern, int count, Duration timeout) {
        return new Wait<>(background(), reading(pattern, count, timeout));
    }

    /** Starts {@link #awaitCount}. */
    public Wait<Boolean> submitAwaitCount(Pattern pattern, int count, Duration timeout) {
        return new Wait<>(background(), counting(pattern, count, timeout));
    }

    /** Starts {@link #in}. */
    public Wait<Optional<Tuple>> submitIn(Pattern pattern, Duration timeout) {
        return new Wait<>(background(), taking(pattern, timeout));
    }

    /** Starts {@link #borrow}. */
    public Wait<Optional<Loan>> submitBorrow(Pattern pattern, Duration lease, Duration timeout) {
        return new Wait<>(background(), borrowing(pattern, lease, timeout));
    }

    /** As {@link #atomically(List)}. */
    public Outcome atomically(Operation... operations) {
        return atomically(List.of(operations));
    }

    /**
     * Runs operations in their order as one step, each seeing the changes of those before it. Nothing changes if one
     * throws, or if a {@linkplain Operation#required required} one does not succeed. Waiters are served after the step.
     *
     * @param operations at most 10,000, of which at most 64 have a pattern
     */
    public Outcome atomically(List<Operation> operations) {
        byte[] request = request(operations);
        return new Outcome(onlyRead(operations) ? client.query(request) : client.invoke(request));
    }

    /** Starts {@link #atomically(List)}. Steps that one thread submits, and that may change something, run in order. */
    public CompletableFuture<Outcome> submit(List<Operation> operations) {
        return submit(client, operations);
    }

    CompletableFuture<Outcome> submit(Client through, List<Operation> operations) {
        byte[] request = request(operations);
        return (onlyRead(operations) ? through.submitQuery(request) : through.submit(request)).thenApply(Outcome::new);
    }

    BackgroundCalls background() {
        return BackgroundCalls.of(client);
    }

    private byte[] request(List<Operation> operations) {
        List<TupleOperation> ops = new ArrayList<>(operations.size());
        operations.forEach(operation -> ops.add(operation.op));
        return new TupleRequest.RunOperations(name, ops).toBytes();
    }

    private static boolean onlyRead(List<Operation> operations) {
        for (Operation operation : operations) {
            if (!operation.op.kind().onlyReads()) {
                return false;
            }
        }
        return true;
    }

    private BlockingSearch<Optional<Tuple>> reading(Pattern pattern, Duration timeout) {
        return new BlockingSearch<>(name, Operation.rdp(pattern).op, timeout, Outcome::first);
    }

    private BlockingSearch<List<Tuple>> reading(Pattern pattern, int count, Duration timeout) {
        return new BlockingSearch<>(name, Operation.rdAll(pattern, count).op, timeout, outcome -> outcome.tuples(0));
    }

    private BlockingSearch<Boolean> counting(Pattern pattern, int count, Duration timeout) {
        return new BlockingSearch<>(
                name,
                TupleOperation.search(TupleOperation.Kind.ENOUGH, pattern.bytes, Operation.checked(count)),
                timeout,
                Outcome::applied);
    }

    private BlockingSearch<Optional<Tuple>> taking(Pattern pattern, Duration timeout) {
        return new BlockingSearch<>(name, Operation.inp(pattern).op, timeout, Outcome::first);
    }

    private BlockingSearch<Optional<Loan>> borrowing(Pattern pattern, Duration lease, Duration timeout) {
        long leaseMillis = TupleLimits.leaseMillis(lease);
        return new BlockingSearch<>(
                name,
                TupleOperation.search(TupleOperation.Kind.BORROW, pattern.bytes, leaseMillis),
                timeout,
                (outcome, askedNanos) -> outcome.first()
                        .map(tuple -> new Loan(this, outcome.number(0), tuple, leaseMillis, askedNanos)));
    }
}
