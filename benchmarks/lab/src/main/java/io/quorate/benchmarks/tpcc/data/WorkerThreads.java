package io.quorate.benchmarks.tpcc.data;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A group of threads that work on a database. The first one to fail stops the others, and its failure is thrown to
 * whoever waits for them.
 */
public final class WorkerThreads implements AutoCloseable {
    private final List<Thread> threads = new ArrayList<>();
    private final CountDownLatch stop = new CountDownLatch(1);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    public interface Work {
        void run(int member, BooleanSupplier stopped) throws SQLException;
    }

    public WorkerThreads(int size, Work work) {
        for (int i = 0; i < size; i++) {
            int member = i;
            Thread thread = new Thread(() -> run(work, member), "tpcc-" + member);
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        }
    }

    /** Waits for this long, or throws as soon as a thread has failed and the others have stopped. */
    public void watch(Duration length) throws SQLException, InterruptedException {
        if (stop.await(length.toNanos(), TimeUnit.NANOSECONDS)) {
            join();
        }
    }

    public void join() throws SQLException, InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
        Throwable first = failure.get();
        if (first instanceof SQLException refusal) {
            throw refusal;
        }
        if (first != null) {
            throw new IllegalStateException(first.toString(), first);
        }
    }

    /**
     * Asks the threads to stop. They are not interrupted, because an interrupt would close an embedded database's file.
     */
    public void stop() {
        stop.countDown();
    }

    @Override
    public void close() {
        stop();
    }

    private void run(Work work, int member) {
        try {
            work.run(member, () -> stop.getCount() == 0);
        } catch (SQLException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
            stop.countDown();
        }
    }
}
