package io.quorate.tuples.state;

/**
 * A loan of a tuple, as the replicas keep it. It ends at {@code dueMillis}, or with the borrower's session, and the
 * tuple is then available again.
 */
public record StoredLoan(long number, StoredTuple row, TupleCaller borrower, long dueMillis) {}
