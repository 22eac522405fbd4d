package io.quorate.execution.state;

import io.quorate.protocol.batch.RequestBundle;

/** Is told whose bundle is running, so that its time and results can be charged. It cannot affect any result. */
public interface CostListener {
    CostListener IGNORED = new CostListener() {};

    default void begin(String identity, RequestBundle bundle) {}

    /** The running bundle asked for an audit or a backup, and was refused. */
    default void onSnapshotRefused() {}

    /** The running bundle has finished, with this many bytes of results. */
    default void end(long resultBytes) {}
}
