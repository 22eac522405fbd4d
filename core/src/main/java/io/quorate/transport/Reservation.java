package io.quorate.transport;

import io.quorate.flow.Buffers;
import io.quorate.flow.Party;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection's account in the flow-control pools, together with the signal that it has been evicted from them and
 * must close.
 *
 * @param evicted completes on any thread, possibly before the connection has reached its loop
 */
record Reservation(Buffers buffers, CompletableFuture<Boolean> evicted) {
    /** Opens the account of a connection with a replica, which is never refused. */
    static Reservation of(Party party) {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        return new Reservation(party.open(() -> evicted.complete(true)), evicted);
    }

    /**
     * Opens the account of a client's or an introduction's connection, and throws if the limit on such connections is
     * reached. {@code others} names them in the error.
     */
    static Reservation among(String others, Function<Runnable, @Nullable Buffers> opener) throws Refusal {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        Buffers buffers = opener.apply(() -> evicted.complete(true));
        if (buffers == null) {
            throw new Refusal("the limit on " + others + " is reached, which follows the heap and `ulimit -n`");
        }
        return new Reservation(buffers, evicted);
    }
}
