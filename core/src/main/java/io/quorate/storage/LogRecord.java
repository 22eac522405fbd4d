package io.quorate.storage;

import io.quorate.chain.Batch;
import io.quorate.chain.Certificate;
import io.quorate.chain.Decision;
import io.quorate.chain.Lock;

/** What ordering puts in the log. A batch that several records name is stored once. */
public sealed interface LogRecord {
    /** The batch that this replica is about to vote for, handed over early so that writing it overlaps the voting. */
    record Proposed(Batch batch) implements LogRecord {}

    /** A lock on the instance after the last decision. */
    record Locked(Lock lock) implements LogRecord {}

    /** The decision after the last. */
    record Decided(Decision decision) implements LogRecord {}

    /** A later decision, reached through a checkpoint. The log will hold nothing of the instances in between. */
    record Skipped(Certificate decision) implements LogRecord {}

    /** Entry into a regency. */
    record Entered(Regency regency) implements LogRecord {}

    /** Whether the replica has lost its votes. */
    record Loss(boolean lost) implements LogRecord {}
}
