package io.quorate.transport.connection;

import io.quorate.flowcontrol.ConnectionBufferAccount;
import io.quorate.flowcontrol.RemoteParty;
import io.quorate.transport.tls.ConnectionRefusal;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection's account in the flow-control pools, together with the signal that it has been evicted from them and
 * must close.
 *
 * @param evicted completes on any thread, possibly before the connection has reached its loop
 */
public record ConnectionReservation(ConnectionBufferAccount buffers, CompletableFuture<Boolean> evicted) {
    /** Opens the account of a connection with a replica, which is never refused. */
    public static ConnectionReservation of(RemoteParty party) {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        return new ConnectionReservation(party.open(() -> evicted.complete(true)), evicted);
    }

    /**
     * Opens the account of a client's or an introduction's connection, and throws if the limit on such connections is
     * reached. {@code others} names them in the error.
     */
    public static ConnectionReservation among(
            String others, Function<Runnable, @Nullable ConnectionBufferAccount> opener) throws ConnectionRefusal {
        CompletableFuture<Boolean> evicted = new CompletableFuture<>();
        ConnectionBufferAccount buffers = opener.apply(() -> evicted.complete(true));
        if (buffers == null) {
            throw new ConnectionRefusal(
                    "the limit on " + others + " is reached, which follows the heap and `ulimit -n`");
        }
        return new ConnectionReservation(buffers, evicted);
    }
}
