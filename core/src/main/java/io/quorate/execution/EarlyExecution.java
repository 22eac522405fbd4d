package io.quorate.execution;

import io.quorate.LocalFailureException;
import io.quorate.crypto.Digest;
import io.quorate.execution.replies.ClientResponder;
import io.quorate.execution.state.BatchEffects;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSubject;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the batch that this replica has locked while its decision is still on the way, and sends tentative replies for
 * it. The service's work then overlaps the last round of voting. A service opts in with {@code executesEarly()}.
 *
 * <ul>
 *   <li>At most one batch is pending, and it directly follows the last decided one.
 *   <li>While a batch is {@linkplain #isPending pending}, the state holds changes that may never be decided. The owner
 *       must then serve no read or direct call and take no checkpoint, or those changes would become visible.
 *   <li>If another batch is decided, the owner must restore a checkpoint, because a service cannot undo a batch.
 *   <li>A tentative reply is sent only for the very batch that this replica's ACCEPT names. A client treats a quorum of
 *       them as a quorum of ACCEPTs, so it would otherwise believe the results of a batch that is not decided.
 *   <li>If the service fails on a pending batch, the replica does not stop, since that batch may never be decided.
 * </ul>
 */
final class EarlyExecution {
    private static final Logger LOG = LoggerFactory.getLogger(EarlyExecution.class);

    /**
     * A batch that has begun to run before its decision.
     *
     * @param effects null while the batch is running, and if the service failed on it
     * @param replayIsLong whether a stop would take a checkpoint after this batch
     */
    private record PendingBatch(Batch batch, @Nullable BatchEffects effects, boolean replayIsLong) {}

    private final ReplicaHost host;
    private final Digest clusterId;
    private final ReplicatedStateMachine machine;
    private final ClientResponder responder;
    private final Function<Batch, BatchEffects> runner;
    private final BooleanSupplier replayIsLong;

    private @Nullable Batch locked;

    /** The last ACCEPT that this replica has cast. */
    private @Nullable VoteSubject accepted;

    /** The ACCEPT for which the last tentative replies were sent. */
    private @Nullable VoteSubject answered;

    private volatile @Nullable PendingBatch pending;

    /** Once this is set, no batch begins to run before its decision. */
    private volatile boolean stopsSoon;

    EarlyExecution(
            ReplicaHost host,
            Digest clusterId,
            ReplicatedStateMachine machine,
            ClientResponder responder,
            Function<Batch, BatchEffects> runner,
            BooleanSupplier replayIsLong) {
        this.host = host;
        this.clusterId = clusterId;
        this.machine = machine;
        this.responder = responder;
        this.runner = runner;
        this.replayIsLong = replayIsLong;
    }

    void onLocked(@Nullable Batch batch) {
        locked = batch;
    }

    void onAccepted(@Nullable VoteSubject accept) {
        accepted = accept;
    }

    /** Whether the state holds some or all of the changes of a batch that is not known to be decided. */
    boolean isPending() {
        return pending != null;
    }

    /** The last instance for which tentative replies may have been sent, or 0. */
    long answeredInstance() {
        return answered == null ? 0 : answered.instance();
    }

    /** Runs the locked batch if it directly follows the state. No batch may be pending. */
    void runLocked() {
        Batch next = locked;
        if (next == null || !machine.ledger().isExtendedBy(next.header(), clusterId)) {
            return;
        }
        // This thread writes pending and then reads stopsSoon, and prepareStop does the reverse.
        // A stop therefore either sees this batch or prevents it.
        pending = new PendingBatch(next, null, replayIsLong.getAsBoolean());
        if (stopsSoon) {
            pending = null;
            return;
        }
        host.count(CountedEvent.EXECUTED_EARLY);
        try {
            pending = new PendingBatch(next, runner.apply(next), replayIsLong.getAsBoolean());
        } catch (LocalFailureException e) {
            LOG.debug("Replica {} runs instance {} again once it is decided", host.self(), next.instance(), e);
        }
    }

    /** Sends the pending batch's results, once for each regency in which this replica accepts that batch. */
    void replyTentatively() {
        PendingBatch early = pending;
        BatchEffects effects = early == null ? null : early.effects();
        if (early == null
                || effects == null
                || accepted == null
                || accepted.equals(answered)
                || !accepted.digest().equals(early.batch().digest())) {
            return;
        }
        answered = accepted;
        if (responder.replyTentatively(accepted, effects)) {
            host.count(CountedEvent.REPLIED_TENTATIVELY);
        }
    }

    /**
     * If the pending batch is the decided one and ran to its end, ends its pending status and returns its effects.
     * Otherwise returns null, and the batch stays pending until the state is replaced.
     */
    @Nullable
    BatchEffects confirm(Decision decision) {
        PendingBatch early = pending;
        if (early == null
                || early.effects() == null
                || !early.batch().digest().equals(decision.batch().digest())) {
            return null;
        }
        pending = null;
        return early.effects();
    }

    /** Forgets the pending batch, because the state that it changed has been given up. */
    void discard() {
        pending = null;
    }

    /** See {@link Execution#prepareStop}. Any thread may call this. */
    boolean prepareStop() {
        stopsSoon = true;
        PendingBatch early = pending;
        return early != null && early.replayIsLong();
    }
}
