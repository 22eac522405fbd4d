package io.quorate.durability.files;

import java.util.concurrent.Executor;

/**
 * Runs the log's tasks, at three levels of urgency. A simulation supplies its own, so the log starts no thread itself.
 */
interface LogExecutor extends AutoCloseable {
    /** Runs a task on the log's thread. */
    void now(Runnable task);

    /** Runs a task on the log's thread within some milliseconds. */
    void soon(Runnable task);

    /** Runs a slow task, such as zeroing a segment, where it does not delay the log's thread. */
    void aside(Runnable task);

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
            public void aside(Runnable task) {
                executor.execute(task);
            }

            @Override
            public void close() {}
        };
    }
}
