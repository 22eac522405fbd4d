package io.quorate.execution.recovery;

import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of one state transfer. It runs on the execution thread, and keeps trying until it succeeds or is
 * closed.
 */
public interface StateTransfer extends Closeable {
    void onMessage(int peer, TransferMessage message) throws IOException;

    /** Does one piece of work, and returns whether another can follow at once. It must also be called on every tick. */
    boolean step() throws IOException;

    /**
     * Whether the transfer may still bring a state beyond this instance. It is not given up while it may, so that a
     * faulty peer cannot cancel it by sending one missing decision at a time.
     */
    boolean mayPass(long instance);

    /** Whether the state machine has been loaded with a peer's unverified bytes, so that nothing else may use it. */
    boolean holdsMachine();

    /** The verified and published checkpoint at which the state machine now stands, or null until there is one. */
    @Nullable
    Checkpoint result();

    /** Describes the progress for an operator. */
    String progress();
}
