package io.quorate.acceptance.manual;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The bounds on waiting. They are far above the usual times, since only a hang should reach them. */
final class ManualTimeouts {
    static final Duration FOR_A_STEP = Duration.ofSeconds(45);
    static final Duration FOR_A_FRAME = Duration.ofMinutes(2);

    private static final long POLL_MILLIS = 5;

    private ManualTimeouts() {}

    static void await(String what, BooleanSupplier condition) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - startNanos > FOR_A_STEP.toNanos()) {
                throw new IllegalStateException("After " + FOR_A_STEP.toSeconds() + " s, still not so: " + what);
            }
            TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
        }
    }

    /** Threads that cannot keep the JVM alive, since a page's {@code join()} ignores interrupts. */
    static ExecutorService threads() {
        ThreadFactory daemons = task -> {
            Thread thread = new Thread(task, "manual");
            thread.setDaemon(true);
            return thread;
        };
        return Executors.newCachedThreadPool(daemons);
    }
}
