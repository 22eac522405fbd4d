package io.quorate;

import java.util.List;

/** What was recovered from stopped replicas' directories, and how far it can be trusted. */
public interface Salvage {
    /** The backup that was written. */
    Backup backup();

    /** Whether the checkpoints of f+1 replicas agree with the state. */
    boolean vouched();

    /** Whether the directories, if no older than the cluster's last run, must hold every acknowledged request. */
    boolean complete();

    /** Sentences for an operator: what was used, what may be missing and what nobody vouches for. */
    List<String> notes();
}
