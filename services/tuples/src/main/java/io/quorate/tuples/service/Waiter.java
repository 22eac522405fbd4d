package io.quorate.tuples.service;

import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;

/** A parked read, take or loan. */
record Waiter(long ticket, long dueMillis, Space space, Caller caller, Request.Await request) {
    byte[] pattern() {
        return request.op().pattern();
    }

    Op op() {
        return request.op();
    }

    /** Whether it could be given a row, if that matches. */
    boolean mayHave(Row row) {
        return row.isAvailableTo(op(), caller);
    }
}
