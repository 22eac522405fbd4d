package io.quorate.tuples.service;

import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;

/**
 * A read, take or loan that is parked until a match arrives or its time runs out. Tickets ascend, so a lower ticket
 * means an older waiter.
 */
record Waiter(long ticket, long dueMillis, Space space, Caller caller, Request.Await request) {
    byte[] pattern() {
        return request.op().pattern();
    }

    Op op() {
        return request.op();
    }

    /** Whether this waiter may be given the tuple, if it matches the pattern. */
    boolean mayHave(Row row) {
        return row.isAvailableTo(op(), caller);
    }
}
