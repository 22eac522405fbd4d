package io.quorate.execution;

import io.quorate.chain.Requests;

/** Is told whose bundle is running, so that its time and results can be charged. It cannot affect any result. */
interface Costs {
    Costs IGNORED = new Costs() {};

    default void begin(String identity, Requests bundle) {}

    /** The running bundle asked for an audit or a backup, and was refused. */
    default void onSnapshotRefused() {}

    /** The running bundle has finished, with this many bytes of results. */
    default void end(long resultBytes) {}
}
