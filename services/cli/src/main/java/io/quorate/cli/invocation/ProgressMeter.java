package io.quorate.cli.invocation;

import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Shows how many rows a task has handled, on standard error. It draws a bar if asked to. Otherwise it prints a note
 * every second, but only for a task of many rows.
 */
public final class ProgressMeter implements AutoCloseable {
    private static final int WIDTH = 79;
    private static final int REDRAW_MILLIS = 200;
    private static final long LONG_TASK_ROWS = 50_000;

    private final Invocation invocation;
    private final ProgressPrinter notes;
    private final String task;
    private final long total;
    private final @Nullable ProgressBar bar;

    /** Starts the display. A total of 0 means that the total is unknown. */
    public ProgressMeter(Invocation invocation, String task, long total, boolean drawn) {
        this.invocation = invocation;
        this.notes = new ProgressPrinter(invocation);
        this.task = task;
        this.total = total;
        this.bar = !drawn
                ? null
                : new ProgressBarBuilder()
                        .setTaskName(task)
                        .setInitialMax(total > 0 ? total : -1)
                        .setStyle(ProgressBarStyle.ASCII)
                        .setUpdateIntervalMillis(REDRAW_MILLIS)
                        .setConsumer(new DelegatingProgressBarConsumer(invocation::redraw, WIDTH))
                        .build();
    }

    public void reach(long rows) {
        if (bar != null) {
            bar.stepTo(rows);
        } else if (Math.max(rows, total) >= LONG_TASK_ROWS) {
            notes.report(task, rows, total);
        }
    }

    @Override
    public void close() {
        if (bar != null) {
            bar.close();
            invocation.note("");
        }
    }
}
