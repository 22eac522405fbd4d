package io.quorate;

import java.util.List;

/** What was recovered from stopped replicas' directories, and how far it can be trusted. */
public interface Salvage {
    /** The backup that was written. */
    Backup backup();

    /** Whether the checkpoints of f+1 replicas agree with the state. */
    boolean vouched();

    /**
     * Whether the backup is sure to include every acknowledged request, provided that the directories are from the
     * cluster's last run.
     */
    boolean complete();

    /** Sentences for an operator about what was used, what may be missing and what could not be confirmed. */
    List<String> notes();
}
