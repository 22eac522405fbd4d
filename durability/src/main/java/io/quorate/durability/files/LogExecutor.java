package io.quorate.durability.files;

import java.util.concurrent.Executor;

/** Runs a log's tasks, which differ in urgency. */
interface LogExecutor extends AutoCloseable {
    /** Runs a task on the log's thread. */
    void now(Runnable task);

    /** Runs a task on the log's thread within some milliseconds. */
    void soon(Runnable task);

    /** Runs slow housekeeping where it does not hold up the log's thread. */
    void aside(Runnable task);

    /** Frees any threads. Tasks that are given afterwards need not run. */
    @Override
    void close();

    /** Leaves all timing to this executor. */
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
