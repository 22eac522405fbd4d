package io.quorate.tuples.service;

/**
 * A loan of a tuple, as the replicas keep it. It ends at {@code dueMillis}, or with the borrower's session, and the
 * tuple is then available again.
 */
record Lease(long number, Row row, Caller borrower, long dueMillis) {}
