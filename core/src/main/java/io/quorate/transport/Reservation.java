package io.quorate.transport;

import io.quorate.flow.Buffers;
import io.quorate.flow.Party;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection's place in its party's pools.
 *
 * @param evicted completes on any thread, possibly before the connection has reached its loop
 */
record Reservation(Buffers buffers, CompletableFuture<Boolean> evicted) {
    /** For a connection with a replica, which is never refused. */
    static Reservation of(Party party) {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        return new Reservation(party.open(() -> evicted.complete(true)), evicted);
    }

    /** For one of the connections whose number is limited. */
    static Reservation among(String others, Function<Runnable, @Nullable Buffers> opener) throws Refusal {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        Buffers buffers = opener.apply(() -> evicted.complete(true));
        if (buffers == null) {
            throw new Refusal("the limit on " + others + " is reached, which follows the heap and `ulimit -n`");
        }
        return new Reservation(buffers, evicted);
    }
}
