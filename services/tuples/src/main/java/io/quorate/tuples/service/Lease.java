package io.quorate.tuples.service;

/** A loan, as the replicas keep it. */
record Lease(long number, Row row, Caller borrower, long dueMillis) {}
