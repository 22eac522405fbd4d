package io.quorate.runtime;

import io.quorate.chain.ViewProof;
import io.quorate.identity.Identity;
import io.quorate.membership.View;
import io.quorate.settings.Lookups;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Remembers a client's view, and looks for the group when the members of that view do not answer. Thread-safe. */
final class Finder {
    private static final Logger LOG = LoggerFactory.getLogger(Finder.class);
    private static final long CLOSING_MILLIS = 2000;

    private final ViewFile file;
    private final Lookup lookup;
    private final View start;
    private final Lane writer = new Lane("quorate-client-view", true, Finder::report);
    private final Lane seeker = new Lane("quorate-client-lookup", true, Finder::report);
    private final AtomicBoolean seeking = new AtomicBoolean();

    Finder(Identity identity, @Nullable Path directory, Lookups lookups) {
        file = new ViewFile(directory, identity.genesis());
        lookup = new Lookup(lookups.routes(), identity.genesis());
        View own = file.orNewer(identity.view());
        View newest = own;
        for (Path other : lookups.directories()) {
            newest = new ViewFile(directory == null ? other : directory.resolve(other), identity.genesis())
                    .orNewer(newest);
        }
        start = newest;
        if (start.number() > own.number()) {
            remember(start);
        }
    }

    private static void report(Throwable failure) {
        LOG.error("The client cannot follow the views", failure);
    }

    /** The newest view that the credentials or a directory hold. */
    View start() {
        return start;
    }

    void remember(View view) {
        writer.execute(() -> file.remember(view));
    }

    boolean isSeeking() {
        return seeking.get();
    }

    /** Starts a round of the lookup routes, unless one is under way. It ends once the consumer has returned. */
    void seek(View known, Consumer<List<ViewProof>> onFound) {
        if (lookup.isConfigured() && seeking.compareAndSet(false, true)) {
            seeker.execute(() -> {
                try {
                    onFound.accept(lookup.after(known));
                } finally {
                    seeking.set(false);
                }
            });
        }
    }

    String explanation() {
        return lookup.explanation();
    }

    void close() {
        seeker.close(0);
        writer.close(CLOSING_MILLIS);
    }
}
