package io.quorate.cli.invocation;

import io.quorate.Progress;
import io.quorate.cli.io.CommandFailure;

/**
 * Prints a long task's progress on standard error: each new step at once, and then at most one note a second. It also
 * aborts the task if its thread has been interrupted, which is how Ctrl-C stops a backup or a restore.
 */
public final class ProgressPrinter implements Progress {
    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final Invocation invocation;
    private String current = "";
    private long shownNanos;

    public ProgressPrinter(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void report(String task, long done, long total) {
        if (Thread.currentThread().isInterrupted()) {
            throw new CommandFailure(CommandFailure.Kind.FAILED, "The command was interrupted.");
        }
        long now = System.nanoTime();
        if (!task.equals(current)) {
            invocation.note(task);
        } else if (now - shownNanos >= INTERVAL_NANOS) {
            invocation.note(total > 0 ? task + ": " + (int) (100.0 * done / total) + "%" : task);
        } else {
            return;
        }
        current = task;
        shownNanos = now;
    }
}
