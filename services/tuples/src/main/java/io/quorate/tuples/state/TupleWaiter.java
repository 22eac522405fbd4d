package io.quorate.tuples.state;

import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;

/**
 * A read, take or loan that is parked until a match arrives or its time runs out. Tickets ascend, so a lower ticket
 * means an older waiter.
 */
public record TupleWaiter(
        long ticket, long dueMillis, StoredSpace space, TupleCaller caller, TupleRequest.Await request) {
    public byte[] pattern() {
        return request.op().pattern();
    }

    public TupleOperation op() {
        return request.op();
    }

    /** Whether this waiter may be given the tuple, if it matches the pattern. */
    public boolean mayHave(StoredTuple row) {
        return row.isAvailableTo(op(), caller);
    }
}
