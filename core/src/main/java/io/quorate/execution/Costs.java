package io.quorate.execution;

import io.quorate.chain.Requests;

/** Hears whose requests the service runs, so that their time and results can be charged. No result depends on it. */
interface Costs {
    Costs IGNORED = new Costs() {};

    default void begin(String identity, Requests bundle) {}

    /** The bundle that was begun last asked for an audit or a checkpoint, and got none. */
    default void onSnapshotRefused() {}

    /** The bundle that was begun last has run. */
    default void end(long resultBytes) {}
}
