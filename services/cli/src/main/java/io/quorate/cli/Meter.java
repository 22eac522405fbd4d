package io.quorate.cli;

import java.io.Console;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A task's progress on standard error: a bar for a terminal, and otherwise a note a second if the task is long. */
final class Meter implements AutoCloseable {
    private static final int WIDTH = 79;
    private static final int REDRAW_MILLIS = 200;
    private static final long LONG_TASK_ROWS = 50_000;

    private final Invocation invocation;
    private final ProgressNotes notes;
    private final String task;
    private final long total;
    private final @Nullable ProgressBar bar;

    /** A total of 0 is one that is not known. */
    Meter(Invocation invocation, String task, long total, boolean drawn) {
        this.invocation = invocation;
        this.notes = new ProgressNotes(invocation);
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

    /** The JVM knows only whether input and output are both a terminal, so the launcher says it of the output alone. */
    static boolean printsToTerminal() {
        return Boolean.getBoolean("quorate.terminal") || isTerminal();
    }

    @SuppressWarnings("SystemConsoleNull") // Java 17 has nothing better, and later ones are asked below.
    static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    void reach(long rows) {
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
