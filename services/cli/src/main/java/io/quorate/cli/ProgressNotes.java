package io.quorate.cli;

import io.quorate.Progress;

/**
 * Prints a long task's progress on standard error: each new step at once, and then at most one note a second. It also
 * aborts the task if its thread has been interrupted, which is how Ctrl-C stops a backup or a restore.
 */
final class ProgressNotes implements Progress {
    private static final long INTERVAL_NANOS = 1_000_000_000;

    private final Invocation invocation;
    private String current = "";
    private long shownNanos;

    ProgressNotes(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public void report(String task, long done, long total) {
        if (Thread.currentThread().isInterrupted()) {
            throw new Failure(Failure.Kind.FAILED, "The command was interrupted.");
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
