package io.quorate.clientthreads;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The threads that a client has besides its event loop, and the leases that it must release when it closes.
 *
 * <p>The library's thread runs only the library's own code, none of which blocks, so a renewal is never delayed by the
 * application. The application's code runs on the {@link CallbackExecutor} threads. Each thread starts when it is needed, and
 * ends after 10 idle seconds. Thread-safe.
 */
public final class ClientThreads {
    static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final ScheduledThreadPoolExecutor library = new ScheduledThreadPoolExecutor(1, this::newLibraryThread);
    private final CallbackExecutor callbacks = new CallbackExecutor(library);
    private final boolean runsActionsInline;
    private final Set<LeaseRenewal> held = new LinkedHashSet<>();
    private volatile @Nullable Thread libraryThread;
    private boolean closing;

    /**
     * If {@code runsActionsInline} is true, the application's actions run on the thread that completes their future.
     * The test kit's client uses that.
     *
     * @param runsActionsInline for the test kit's client, whose futures complete during the call that causes that
     */
    public ClientThreads(boolean runsActionsInline) {
        this.runsActionsInline = runsActionsInline;
        library.setRemoveOnCancelPolicy(true);
        library.setKeepAliveTime(IDLE_NANOS, TimeUnit.NANOSECONDS);
        library.allowCoreThreadTimeOut(true);
    }

    /** Runs tasks that may call the application's code, in this order. */
    public void runForApplication(List<? extends Runnable> tasks) {
        if (runsActionsInline) {
            tasks.forEach(Runnable::run);
        } else {
            callbacks.execute(tasks);
        }
    }

    /** Runs tasks that neither block nor call the application's code, in this order. */
    public void runForLibrary(List<? extends Runnable> tasks) {
        library.execute(() -> tasks.forEach(Runnable::run));
    }

    /** Whether the caller is an action that is chained to one of this client's futures. */
    public boolean isInAction() {
        return callbacks.isCurrent();
    }

    Future<?> schedule(Runnable task, long nanos) {
        return library.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    /** Registers a lease for {@link #releaseAll}. Returns false if closing has already begun. */
    synchronized boolean hold(LeaseRenewal renewal) {
        if (!closing) {
            held.add(renewal);
        }
        return !closing;
    }

    synchronized void forget(LeaseRenewal renewal) {
        held.remove(renewal);
    }

    /**
     * Releases every registered lease. This is the first step of closing, while the client still accepts calls. The
     * future completes once every release has succeeded or been given up.
     */
    public CompletableFuture<Void> releaseAll() {
        List<LeaseRenewal> all;
        synchronized (this) {
            closing = true;
            all = List.copyOf(held);
        }
        return CompletableFuture.allOf(
                all.stream().map(LeaseRenewal::abandonForGood).toArray(CompletableFuture<?>[]::new));
    }

    /**
     * Ends the threads. This is the last step of closing, after every call has ended. It waits briefly for actions that
     * are still running.
     */
    public void close() {
        long endNanos = System.nanoTime() + UninterruptibleWaits.BRIEF_NANOS;
        if (library.getPoolSize() > 0) {
            // What is queued there may still hand futures over to the application.
            var unused = UninterruptibleWaits.awaitBriefly(library.submit(() -> {}));
        }
        callbacks.close().forEach(thread -> UninterruptibleWaits.join(thread, endNanos));
        // It is not shut down, since an action that still blocks needs its timer.
        library.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
        UninterruptibleWaits.join(libraryThread, endNanos);
    }

    private Thread newLibraryThread(Runnable task) {
        Thread thread = new Thread(task, "quorate-client-upkeep");
        thread.setDaemon(true);
        libraryThread = thread;
        return thread;
    }
}
