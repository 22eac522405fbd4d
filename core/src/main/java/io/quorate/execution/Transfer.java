package io.quorate.execution;

import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One attempt to get a state from peers, on the execution thread. It goes on until it succeeds or is closed. */
public interface Transfer extends Closeable {
    void onMessage(int peer, TransferMessage message) throws IOException;

    /** Does a piece of work, and returns whether another can follow at once. Also to be called on every tick. */
    boolean step() throws IOException;

    /** Whether it may yet bring a state of a later instance. If so, a peer that doles out decisions cannot end it. */
    boolean mayPass(long instance);

    /** Whether the machine has been given bytes that nobody has vouched for yet, so that nothing else may use it. */
    boolean holdsMachine();

    /** The checkpoint, vouched for and published, at which the machine now stands; absent until then. */
    @Nullable
    Checkpoint result();

    /** How far it has got, for an operator. */
    String progress();
}
