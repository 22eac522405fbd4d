package io.quorate.kv;

/** A read, watch or rewind needs changes that the store no longer keeps, or that a restore from a backup has lost.
 * The request that met this changed nothing. */
public final class HistoryGoneException extends RuntimeException {
    private final long oldestRevision;

    HistoryGoneException(long oldestRevision) {
        super(
                "The history no longer goes back that far, or a restore has cut it. The oldest revision after that which can be read is "
                        + oldestRevision + ", and changes are kept from the next one on.");
        this.oldestRevision = oldestRevision;
    }

    /** The oldest revision that could still be read. A watch could start at the next. */
    public long oldestRevision() {
        return oldestRevision;
    }
}
