package io.quorate.node;

import io.quorate.accounting.Accounts;
import io.quorate.catchup.DecisionServer;
import io.quorate.chain.Limits;
import io.quorate.execution.Seeder;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;

/**
 * Runs the archive thread, which serves old decisions, checkpoints and backups from the disk. That work has a thread of
 * its own so that it never delays a vote or a request. The methods here only queue work, and may be called from any
 * thread.
 */
final class ArchiveDriver {
    private final Accounts accounts;
    private final Lane queue;
    private final DecisionServer decisions;
    private final Seeder seeder;
    private final Runnable tick;

    ArchiveDriver(Accounts accounts, Lane queue, Seeder seeder) {
        this.accounts = accounts;
        this.queue = queue;
        this.seeder = seeder;
        decisions = new DecisionServer(accounts.host());
        tick = queue.signal(seeder::onTick);
    }

    void tick() {
        tick.run();
    }

    void onFetchDecisions(int peer, FetchDecisions fetch) {
        // The request counts as the size of the page that it asks for, since that is the work that others wait behind.
        readHistory(peer, Limits.MIB, () -> decisions.onFetch(peer, fetch));
    }

    void onCheckpointRequest(int peer, TransferMessage request) {
        readHistory(peer, 0, () -> seeder.onPeerMessage(peer, request));
    }

    /** A peer that has been sent more than any recovery needs gets no answer, and the disk is not read for it. */
    private void readHistory(int peer, int bytes, Lane.Task task) {
        queue.offer(peer, bytes, () -> {
            if (accounts.peers().mayReadHistory(peer)) {
                task.run();
            } else {
                accounts.host().count(Event.SHED);
            }
        });
    }

    void onPeerExecuted(int peer, long instance) {
        queue.offer(peer, 0, () -> seeder.onPeerExecuted(peer, instance));
    }

    /** Serves a chunk of a backup to a client whose right to it is known to hold until the given time. */
    void onBackupFetch(Caller caller, FetchChunk fetch, long untilMillis) {
        queue.offer(caller.identity(), 0, () -> seeder.onClientFetch(caller, fetch, untilMillis));
    }

    void onBackupWritten(Checkpoint description, Checkpoints.Draft draft) {
        seeder.onBackupWritten(description, draft);
    }

    long queuedBytes() {
        return queue.queuedBytes();
    }

    /** Closes the files that are being served. The archive thread must have stopped. */
    void close() {
        seeder.close();
    }
}
