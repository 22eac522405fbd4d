package io.quorate.benchmarks.experiments;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** The 5 ms that a replica's slow disk and slow service each take. In a serial replica they exclude each other. */
final class Delay {
    static final String SERIAL_PROPERTY = "quorate.experiment.serial";
    static final boolean SERIAL = Boolean.getBoolean(SERIAL_PROPERTY);

    private static final long NANOS = 5_000_000;
    private static final ReentrantLock TURN = new ReentrantLock(true);

    /** Off while warming up: at a hundred batches a second, the compiler would take minutes. */
    static volatile boolean active;

    interface Work<E extends Exception> {
        void run() throws E;
    }

    private Delay() {}

    /** Does the work, and waits for whatever it leaves of the 5 ms. */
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
