package io.quorate.durability.files.log;

import java.util.concurrent.Executor;

/**
 * Runs the log's tasks, at three levels of urgency. A simulation supplies its own, so the log starts no thread itself.
 */
public interface LogExecutor extends AutoCloseable {
    /** Runs a task on the log's thread. */
    void now(Runnable task);

    /** Runs a task on the log's thread within some milliseconds. */
    void soon(Runnable task);

    /** Runs a slow task, such as zeroing a segment, where it does not delay the log's thread. */
    void inBackground(Runnable task);

    /** Ends any threads. Tasks that are submitted afterwards need not run. */
    @Override
    void close();

    /** Runs all tasks on this executor, whatever their urgency. */
    static LogExecutor of(Executor executor) {
        return new LogExecutor() {
            @Override
            public void now(Runnable task) {
                executor.execute(task);
            }

            @Override
            public void soon(Runnable task) {
                executor.execute(task);
            }

            @Override
            public void inBackground(Runnable task) {
                executor.execute(task);
            }

            @Override
            public void close() {}
        };
    }
}
