package io.quorate.tuples.service;

import io.quorate.tuples.wire.Request;

/** A parked read, take or loan. */
record Waiter(long ticket, Space space, Caller caller, Request.Await request) {
    byte[] pattern() {
        return request.op().pattern();
    }
}
