package io.quorate.execution;

import io.quorate.host.Caller;
import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import java.io.IOException;

/** Serves checkpoints and backups, and decides how long they and the log behind them are kept. It runs on the archive thread. */
public interface Seeder {
    /** Takes a peer's request for offers or for a chunk. */
    void onPeerMessage(int peer, TransferMessage message);

    /** The peer has a state of this instance that it can use, and needs nothing before it. */
    void onPeerExecuted(int peer, long instance);

    /** Takes a client's request for a piece of a backup, which it is known to have the right to until this time. */
    void onClientFetch(Caller caller, TransferMessage.FetchChunk fetch, long untilMillis);

    /** Takes over the draft that holds a backup's state, and closes it once nobody needs it. For any thread. */
    void onBackupWritten(Checkpoint description, Checkpoints.Draft draft);

    /** Also called after each new checkpoint. */
    void onTick() throws IOException;

    /** Closes the files that it has open. */
    void close();
}
