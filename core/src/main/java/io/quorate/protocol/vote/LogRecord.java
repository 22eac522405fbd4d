package io.quorate.protocol.vote;

import io.quorate.protocol.batch.Batch;

/** A record that ordering appends to the log. A batch that several records refer to is stored only once. */
public sealed interface LogRecord {
    /** The batch that this replica is about to vote for, handed over early so that writing it overlaps the voting. */
    record Proposed(Batch batch) implements LogRecord {}

    /** A lock on the instance after the last decision. */
    record Locked(LockedBatch lock) implements LogRecord {}

    /** The decision of the instance after the last decided one. */
    record Decided(Decision decision) implements LogRecord {}

    /** A later decision, reached through a checkpoint. The log will hold nothing of the instances in between. */
    record Skipped(QuorumCertificate decision) implements LogRecord {}

    /** The replica has entered this regency. */
    record Entered(Regency regency) implements LogRecord {}

    /** The replica has lost the record of its votes and may not vote, or, if false, may vote again. */
    record Loss(boolean lost) implements LogRecord {}
}
