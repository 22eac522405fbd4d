package io.quorate.node;

import java.util.concurrent.Executor;

/** Where a replica's parts run. Each runs its tasks one at a time, in order, and never inside {@code execute}. */
public record Lanes(Executor ordering, Executor execution, Executor archive) {}
