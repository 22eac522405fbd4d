package io.quorate.benchmarks.experiments.instrumented;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Stretches the work of {@link SlowSyncStorage} and {@link SlowEchoService} to 5 ms. If the replica is marked as serial, the
 * two delays exclude each other, which imitates a replica that cannot execute while it syncs.
 */
public final class InjectedDelay {
    public static final String SERIAL_PROPERTY = "quorate.experiment.serial";
    static final boolean SERIAL = Boolean.getBoolean(SERIAL_PROPERTY);

    private static final long NANOS = 5_000_000;
    private static final ReentrantLock TURN = new ReentrantLock(true);

    /**
     * Whether the delays apply. They are off during the warm-up, because at a hundred batches a second the JIT compiler
     * would need minutes.
     */
    static volatile boolean active;

    interface Work<E extends Exception> {
        void run() throws E;
    }

    private InjectedDelay() {}

    /** Does the work, and then waits until 5 ms have passed since it began. */
    static <E extends Exception> void stretch(Work<E> work) throws E {
        if (!SERIAL) {
            pad(work);
            return;
        }
        TURN.lock();
        try {
            pad(work);
        } finally {
            TURN.unlock();
        }
    }

    private static <E extends Exception> void pad(Work<E> work) throws E {
        long endNanos = System.nanoTime() + (active ? NANOS : 0);
        work.run();
        for (long left = endNanos - System.nanoTime(); left > 0; left = endNanos - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
