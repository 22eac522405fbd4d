package io.quorate.execution.recovery;

import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.storage.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows whether the replicated state can be trusted, and obtains one that can: from this replica's newest checkpoint if
 * possible, and otherwise by a state transfer from peers.
 *
 * <ul>
 *   <li>Nothing else may use the state unless it is {@linkplain #isUsable usable}. It is not usable before the first
 *       restore, after the peers have outvoted its results, or while a transfer is checking a peer's bytes in it.
 *       Otherwise clients could be answered from a state that a faulty peer made up.
 *   <li>At most one transfer runs at a time, and after {@link #open} one always runs while the state is not usable.
 *   <li>A transfer that replaces a missing or wrong state runs until it succeeds.
 *   <li>A transfer that only skips missing decisions is given up if they arrive after all, but not while it could still
 *       bring a state beyond the log. Otherwise a faulty peer could cancel every transfer by sending one decision.
 * </ul>
 */
public final class StateRecovery implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(StateRecovery.class);

    /** The lower bound of a transfer for which a state of any instance will do. */
    private static final long ANY_INSTANCE = -1;

    /** Is told when the state is replaced. */
    public interface Listener {
        /** The state has been given up, with any undecided batch that had run on it. */
        void onDiscarded();

        /** The state is usable again, and stands at this decided instance. */
        void onRestored(long instance);
    }

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final ReplicatedStateMachine machine;
    private final Checkpointer checkpointer;
    private final TransferProvider transfers;
    private final LogReplay replay;
    private final Listener listener;
    private final DivergenceDetector divergence;

    private boolean opened;
    private boolean usable;
    private @Nullable StateTransfer transfer;

    /** The running transfer must bring a state of a later instance than this. */
    private long transferBeyond;

    private String transferReason = "";

    public StateRecovery(
            ReplicaHost host,
            VoteSignatures signatures,
            ReplicatedStateMachine machine,
            Checkpointer checkpointer,
            TransferProvider transfers,
            LogReplay replay,
            Listener listener) {
        this.host = host;
        this.signatures = signatures;
        this.machine = machine;
        this.checkpointer = checkpointer;
        this.transfers = transfers;
        this.replay = replay;
        this.listener = listener;
        divergence = new DivergenceDetector(host, signatures.clusterId());
    }

    public boolean isUsable() {
        return usable;
    }

    /** Whether the state is not usable, or a transfer is about to replace it. */
    public boolean isRecovering() {
        return !usable || transfer != null;
    }

    /** Describes a running transfer or an unresolved divergence for an operator. It is empty if there is neither. */
    public String note() {
        return transfer == null ? divergence.deadlock() : transferReason + "; " + transfer.progress();
    }

    /** Loads the state with which the replica starts. Calls after the first do nothing. */
    public void open() throws IOException {
        if (!opened) {
            opened = true;
            resume(checkpointer.startAfresh() || checkpointer.restore());
        }
    }

    /** Goes back to the newest checkpoint, or begins a transfer if none can be read. */
    public void restoreCheckpoint() throws IOException {
        resume(checkpointer.restore());
    }

    /** Begins to fetch a state of a later instance than this, unless a transfer is running. The reason is for operators. */
    public void fetchStateBeyond(long instance, String reason) {
        if (transfer == null) {
            LOG.warn("Replica {} fetches a state from its peers: {}", host.self(), reason);
            transferReason = reason;
            transferBeyond = instance;
            transfer = transfers.begin(host, signatures, machine, instance);
        }
    }

    /** Remembers the digest of all results up to this decided instance, for comparison with the peers'. */
    public void onExecuted(long instance) {
        divergence.record(instance, machine.results());
    }

    public void onMarks(int peer, PeerMessage.Marks marks) {
        divergence.onMarks(peer, marks);
    }

    public void onTransferMessage(int peer, TransferMessage message) throws IOException {
        if (transfer != null) {
            transfer.onMessage(peer, message);
        }
    }

    /** Compares results with the peers, and gives up the state if they outvote it. */
    public void onTick() throws IOException {
        String parted = usable ? divergence.onTick(host.known().get()) : null;
        if (parted != null) {
            host.count(CountedEvent.OUTVOTED);
            LOG.error(
                    "Replica {} is outvoted: its results parted from the others' {}. It repairs itself; if this recurs,"
                            + " the service is not deterministic, or this host is faulty.",
                    host.self(),
                    parted);
            replaceState("its results parted from the others' " + parted);
        }
    }

    /** Does one piece of the running transfer's work, if there is one, and returns whether more can follow at once. */
    public boolean stepTransfer(long executed, long decided) throws IOException {
        StateTransfer running = transfer;
        if (running == null) {
            return false;
        }
        if (transferBeyond != ANY_INSTANCE
                && hasMissingDecisionArrived(executed, decided)
                && !running.mayPass(decided)) {
            close();
            if (!usable) {
                restoreCheckpoint();
            }
            return true;
        }
        boolean busy = running.step();
        usable &= !running.holdsMachine();
        Checkpoint vouched = running.result();
        if (vouched != null) {
            close();
            checkpointer.adopt(vouched);
            host.count(CountedEvent.TRANSFERRED);
            replay.begin();
            resume(true);
        }
        return busy;
    }

    private boolean hasMissingDecisionArrived(long executed, long decided) {
        return executed > transferBeyond
                || (decided > transferBeyond && host.storage().log().decision(transferBeyond + 1) != null);
    }

    private void resume(boolean restored) throws IOException {
        if (!restored) {
            replaceState("it has no checkpoint that it can use");
            return;
        }
        listener.onDiscarded();
        usable = true;
        long instance = machine.ledger().instance();
        listener.onRestored(instance);
        replay.onRestored();
        divergence.clear();
        divergence.record(instance, machine.results());
    }

    private void replaceState(String reason) throws IOException {
        usable = false;
        listener.onDiscarded();
        close();
        fetchStateBeyond(ANY_INSTANCE, reason);
    }

    /** Ends the running transfer, if there is one. */
    @Override
    public void close() throws IOException {
        StateTransfer ended = transfer;
        transfer = null;
        if (ended != null) {
            ended.close();
        }
    }
}
