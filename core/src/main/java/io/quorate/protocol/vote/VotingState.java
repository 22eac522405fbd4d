package io.quorate.protocol.vote;

import org.jspecify.annotations.Nullable;

/**
 * What a replica must remember so as never to contradict itself. It survives any truncation of the log.
 *
 * @param regency the last one entered; absent only until a formatted replica has first started
 * @param decision the certificate of the last decision
 * @param lock the lock on the instance after it
 */
public record VotingState(
        boolean lost,
        @Nullable Regency regency,
        @Nullable QuorumCertificate decision,
        @Nullable LockedBatch lock) {
    /** Of a freshly formatted directory. */
    public static final VotingState NONE = new VotingState(false, null, null, null);

    /** Of an empty disk. */
    public static final VotingState LOST = new VotingState(true, null, null, null);

    public long decided() {
        return decision == null ? 0 : decision.instance();
    }

    /** The last instance whose results may have been given. A decision is not synced, so its lock counts. */
    public long reached() {
        return lost ? Long.MAX_VALUE : lock == null ? decided() : lock.instance();
    }

    public VotingState after(LogRecord record) {
        if (record instanceof LogRecord.Locked locked) {
            return new VotingState(lost, regency, decision, locked.lock());
        } else if (record instanceof LogRecord.Decided decided) {
            return new VotingState(lost, regency, decided.decision().certificate(), null);
        } else if (record instanceof LogRecord.Skipped skipped) {
            return new VotingState(lost, regency, skipped.decision(), null);
        } else if (record instanceof LogRecord.Entered entered) {
            return new VotingState(lost, entered.regency(), decision, lock);
        } else if (record instanceof LogRecord.Loss loss) {
            return new VotingState(loss.lost(), regency, decision, lock);
        }
        return this;
    }
}
