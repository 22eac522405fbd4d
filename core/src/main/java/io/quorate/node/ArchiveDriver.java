package io.quorate.node;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.catchup.DecisionServer;
import io.quorate.execution.recovery.StateServer;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;

/**
 * Runs the archive thread, which serves old decisions, checkpoints and backups from the disk. That work has a thread of
 * its own so that it never delays a vote or a request. The methods here only queue work, and may be called from any
 * thread.
 */
final class ArchiveDriver {
    private final ReplicaAccounts accounts;
    private final BoundedTaskQueue queue;
    private final DecisionServer decisions;
    private final StateServer stateServer;
    private final Runnable tick;

    ArchiveDriver(ReplicaAccounts accounts, BoundedTaskQueue queue, StateServer stateServer) {
        this.accounts = accounts;
        this.queue = queue;
        this.stateServer = stateServer;
        decisions = new DecisionServer(accounts.host());
        tick = queue.signal(stateServer::onTick);
    }

    void tick() {
        tick.run();
    }

    void onFetchDecisions(int peer, FetchDecisions fetch) {
        // The request counts as the size of the page that it asks for, since that is the work that others wait behind.
        readHistory(peer, ProtocolLimits.MIB, () -> decisions.onFetch(peer, fetch));
    }

    void onCheckpointRequest(int peer, TransferMessage request) {
        readHistory(peer, 0, () -> stateServer.onPeerMessage(peer, request));
    }

    /** A peer that has been sent more than any recovery needs gets no answer, and the disk is not read for it. */
    private void readHistory(int peer, int bytes, BoundedTaskQueue.Task task) {
        queue.offer(peer, bytes, () -> {
            if (accounts.peers().mayReadHistory(peer)) {
                task.run();
            } else {
                accounts.host().count(CountedEvent.SHED);
            }
        });
    }

    void onPeerExecuted(int peer, long instance) {
        queue.offer(peer, 0, () -> stateServer.onPeerExecuted(peer, instance));
    }

    /** Serves a chunk of a backup to a client whose right to it is known to hold until the given time. */
    void onBackupFetch(ClientConnectionId caller, FetchChunk fetch, long untilMillis) {
        queue.offer(caller.identity(), 0, () -> stateServer.onClientFetch(caller, fetch, untilMillis));
    }

    void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft) {
        stateServer.onBackupWritten(description, draft);
    }

    long queuedBytes() {
        return queue.queuedBytes();
    }

    /** Closes the files that are being served. The archive thread must have stopped. */
    void close() {
        stateServer.close();
    }
}
