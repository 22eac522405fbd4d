package io.quorate.execution.recovery;

import io.quorate.host.ClientConnectionId;
import io.quorate.message.TransferMessage;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;

/**
 * The serving side of state transfer. It sends checkpoints to peers and backups to clients, and decides how long they
 * and the log after them are kept. It runs on the archive thread.
 */
public interface StateServer {
    /** Handles a peer's request for the list of checkpoints or for a chunk of one. */
    void onPeerMessage(int peer, TransferMessage message);

    /** The peer has a usable state at this instance, so nothing earlier needs to be kept for it. */
    void onPeerExecuted(int peer, long instance);

    /**
     * Handles a client's request for a chunk of a backup. The client's right to it is confirmed only until this time.
     */
    void onClientFetch(ClientConnectionId caller, TransferMessage.FetchChunk fetch, long untilMillis);

    /**
     * Takes ownership of the draft that holds a backup's state, and closes it once nobody needs it. Any thread may call
     * this.
     */
    void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft);

    /** Sends queued chunks and frees what nobody needs. It is also called after each new checkpoint. */
    void onTick() throws IOException;

    /** Closes the files that it has open. */
    void close();
}
