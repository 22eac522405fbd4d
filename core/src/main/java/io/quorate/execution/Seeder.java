package io.quorate.execution;

import io.quorate.host.Caller;
import io.quorate.message.TransferMessage;
import java.io.IOException;

/** Serves checkpoints, and decides how long they and the log behind them are kept. It runs on the archive thread. */
public interface Seeder {
    /** Takes a peer's request, and also sees its requests for decisions, which show what it still needs. */
    void onPeerMessage(int peer, TransferMessage message);

    /** Takes a client's request for a piece of a backup. */
    void onClientFetch(Caller caller, TransferMessage.FetchChunk fetch);

    /** Also called after each new checkpoint. */
    void onTick() throws IOException;

    /** Closes the files that it has open. */
    void close();
}
