package io.quorate.runtime.client;

import io.quorate.UnavailableException;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.View;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.runtime.directory.ViewFile;
import io.quorate.runtime.support.SingleThreadExecutor;
import io.quorate.settings.LookupSources;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the newest view that a client has verified, and saves it in the client's directory for the next start. When the
 * members of that view no longer answer, it asks the configured lookup URLs for later views.
 *
 * <p>Files and HTTP block, so each has a thread of its own and neither delays the event loop. Thread-safe.
 */
public final class ClientViewTracker {
    private static final Logger LOG = LoggerFactory.getLogger(ClientViewTracker.class);
    private static final long CLOSING_MILLIS = 2000;

    private final ViewFile file;
    private final HttpViewLookup lookup;

    private final SingleThreadExecutor writer =
            new SingleThreadExecutor("quorate-client-view", true, ClientViewTracker::report);
    private final SingleThreadExecutor seeker =
            new SingleThreadExecutor("quorate-client-lookup", true, ClientViewTracker::report);
    private final AtomicBoolean seeking = new AtomicBoolean();

    private volatile View view;

    public ClientViewTracker(PartyIdentity identity, @Nullable Path directory, LookupSources lookups) {
        file = new ViewFile(directory, identity.genesis());
        lookup = new HttpViewLookup(lookups.routes(), identity.genesis());
        View own = file.orNewer(identity.view());
        View newest = own;
        for (Path other : lookups.directories()) {
            newest = new ViewFile(directory == null ? other : directory.resolve(other), identity.genesis())
                    .orNewer(newest);
        }
        advance(newest, newest.number() > own.number());
    }

    private static void report(Throwable failure) {
        LOG.error("The client cannot follow the views", failure);
    }

    /** The newest verified view. At first it is the newest that the credentials or any configured directory holds. */
    View view() {
        return view;
    }

    synchronized void advance(View next, boolean remember) {
        if (remember) {
            writer.execute(() -> file.remember(next));
        }
        view = next;
        notifyAll();
    }

    /** Waits until a view later than {@code known} has been verified, or for this many milliseconds. */
    public synchronized void awaitViewAfter(View known, long millis) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        try {
            while (view.number() <= known.number() && System.nanoTime() - deadlineNanos < 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UnavailableException("The caller was interrupted while it waited.", true);
        }
    }

    HttpViewLookup lookup() {
        return lookup;
    }

    boolean isSeeking() {
        return seeking.get();
    }

    /**
     * Asks every lookup URL in the background, unless that is already under way. The search counts as running until the
     * consumer has returned.
     */
    void seek(Consumer<List<ViewProof>> onFound) {
        if (lookup.isConfigured() && seeking.compareAndSet(false, true)) {
            seeker.execute(() -> {
                try {
                    onFound.accept(lookup.after(view));
                } finally {
                    seeking.set(false);
                }
            });
        }
    }

    void close() {
        seeker.close(0);
        writer.close(CLOSING_MILLIS);
    }
}
