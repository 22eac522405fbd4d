package io.quorate.execution;

import io.quorate.Service;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.execution.recovery.Checkpointer;
import io.quorate.execution.recovery.LogGapFiller;
import io.quorate.execution.recovery.LogReplay;
import io.quorate.execution.recovery.StateRecovery;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.execution.replies.ClientResponder;
import io.quorate.execution.replies.DirectCallDispatcher;
import io.quorate.execution.replies.QuorumFreshness;
import io.quorate.execution.replies.ReplyRoutes;
import io.quorate.execution.state.BatchEffects;
import io.quorate.execution.state.CostListener;
import io.quorate.execution.state.ReplicatedStateMachine;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.message.ClientMessage;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's execution stage: it reads decisions from the log, runs them on the replicated state, and has clients
 * answered. After any input, call {@link #step} until it returns false. All methods are for the execution thread unless
 * they say otherwise.
 *
 * <p>This class decides what happens next. {@link StateRecovery} obtains a state that can be trusted, {@link LogReplay}
 * and {@link LogGapFiller} cover the way from there to the end of the log, and {@link EarlyExecution} runs one batch ahead.
 *
 * <ul>
 *   <li>Ordering only announces how far it has decided. The decisions themselves are read from the log, so a slow service
 *       does not make a queue of batches grow on the heap.
 *   <li>A usable state stands at {@link #executed}, or one early batch after it. Reads and direct calls are served only in
 *       the first case, so they never see a batch that is not decided.
 *   <li>When a restore makes an instance run again, its replies and its backup are not produced again.
 * </ul>
 */
public final class Execution implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Execution.class);

    /** Receives what the replica's other stages need from execution. It is called on the execution thread. */
    public interface Listener {
        /** Execution has replayed the log to its end. Ordering may start or continue from this copy of its ledger. */
        void onRestored(Ledger ledger);

        void onCheckpointed();

        /** The state for a backup is in this draft, which the listener now owns and must close. */
        void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft);
    }

    private final ReplicaHost host;
    private final Digest clusterId;
    private final CostListener costs;
    private final ReplicatedStateMachine machine;
    private final boolean executesEarly;
    private final Listener listener;
    private final Checkpointer checkpointer;
    private final ClientResponder responder;
    private final DirectCallDispatcher direct;
    private final HealthWarnings warnings;
    private final EarlyExecution early;
    private final LogReplay replay;
    private final StateRecovery recovery;
    private final LogGapFiller gaps;
    private volatile MemoryAndClockStatus condition = MemoryAndClockStatus.UNKNOWN;

    private long decided;
    private long executed;

    /** The highest instance whose replies were sent. Unlike {@link #executed}, it does not go back with a restore. */
    private long replied;

    /** When a session next expires or goes silent. It is computed only at ticks, since that visits every session. */
    private long expiryMillis = Long.MAX_VALUE;

    /** The instance for which {@link #expiryMillis} holds. Any later batch may have renewed that session. */
    private long expiryInstance;

    /** Whether a step is under way or has failed, in which case the state may stand between two instances. */
    private volatile boolean inStep;

    /** A stop aborts any snapshot except the final checkpoint, which this marks. */
    private volatile boolean takesLastCheckpoint;

    public Execution(
            ReplicaAccounts accounts,
            Digest clusterId,
            Service service,
            ReplyRoutes routes,
            TransferProvider transfers,
            BooleanSupplier stopping,
            Listener listener) {
        this.host = accounts.host();
        this.clusterId = clusterId;
        this.listener = listener;
        costs = new IdentityCostRecorder(accounts.identities());
        VoteSignatures signatures = new VoteSignatures(clusterId, host.keys().scheme());
        BooleanSupplier breaksOff = () -> stopping.getAsBoolean() && !takesLastCheckpoint;
        machine = new ReplicatedStateMachine(
                service, host.keys().genesis(), host.settings().skipped(), breaksOff);
        executesEarly = service.executesEarly();
        checkpointer = new Checkpointer(host, machine, stopping, listener::onCheckpointed);
        responder = new ClientResponder(accounts, machine, routes);
        direct = new DirectCallDispatcher(accounts, machine);
        warnings = new HealthWarnings(host);
        early = new EarlyExecution(host, clusterId, machine, responder, this::run, checkpointer::isReplayLong);
        replay = new LogReplay(host);
        recovery =
                new StateRecovery(host, signatures, machine, checkpointer, transfers, replay, new RecoveryListener());
        gaps = new LogGapFiller(host, signatures, checkpointer, recovery);
        decided = host.storage().log().recovered().decided();
    }

    /** Any thread may call this. */
    public QuorumFreshness freshness() {
        return direct.freshness();
    }

    public boolean executesEarly() {
        return executesEarly;
    }

    /** Whether both the service and the settings allow tentative replies. Any thread may call this. */
    public boolean repliesTentatively() {
        return executesEarly && host.settings().tentative();
    }

    public long executed() {
        return executed;
    }

    /** The highest instance whose results may have reached a client, even if the state has been replaced since. */
    public long answered() {
        return Math.max(Math.max(replied, executed), early.answeredInstance());
    }

    public long answeredQuestions() {
        return responder.answeredQuestions();
    }

    /**
     * The agreed time at which a batch is needed even without a request, for a timer or a session's expiry. It is
     * {@link Long#MAX_VALUE} if there is none.
     */
    public long dueMillis() {
        if (!recovery.isUsable()) {
            return Long.MAX_VALUE;
        }
        long timerMillis = machine.timersAndParked().nextDueMillis();
        return expiryInstance == executed && expiryMillis > machine.ledger().agreedMillis()
                ? Math.min(timerMillis, expiryMillis)
                : timerMillis;
    }

    public boolean mayBackUp(ClientConnectionId caller) {
        return recovery.isUsable() && machine.mayBackUp(caller.identity());
    }

    public boolean isRecovering() {
        return recovery.isRecovering();
    }

    /** Describes a running transfer or an unresolved divergence for an operator. It is empty if all is well. */
    public String note() {
        return recovery.note();
    }

    /** The memory use, clock state and warnings as of the last tick. Any thread may call this. */
    public MemoryAndClockStatus condition() {
        return condition;
    }

    /** Ordering has decided up to this instance, and has locked this batch for the next one, if any. */
    public void onProgress(long nowDecided, @Nullable Batch nowLocked) {
        decided = Math.max(decided, nowDecided);
        early.onLocked(nowLocked);
    }

    /** This replica has cast this ACCEPT, so it may send tentative replies for that batch. */
    public void onAccepted(@Nullable VoteSubject accept) {
        early.onAccepted(accept);
    }

    /** Ordering cannot get the decision after this instance from any peer, so only a state transfer can help. */
    public void onStateNeeded(long stuckAt) {
        if (recovery.isUsable() && executed == stuckAt) {
            recovery.fetchStateBeyond(executed, "its peers no longer keep instance " + (executed + 1));
        }
    }

    public void onRead(ClientConnectionId caller, ClientMessage.Read read, long instance) {
        responder.onRead(caller, read, instance);
    }

    public void onDirect(ClientConnectionId caller, ClientMessage.Direct call, long instance) {
        direct.onCall(caller, call, instance);
    }

    public void onClientClosed(ClientConnectionId caller) {
        direct.onClosed(caller);
    }

    /** Sends the kept answers to a session's parked commands again. */
    public void repeatLate(ClientConnectionId caller, SessionId session, boolean whole) {
        if (recovery.isUsable()) {
            responder.repeatLate(caller, session.number(clusterId), executed, whole);
        }
    }

    public void onAskAudit(ClientConnectionId caller, ClientMessage.AskAudit ask) {
        responder.onAskAudit(caller, ask);
    }

    /** Sends the kept results of a session's bundles {@code first} to {@code last} again. */
    public void repeat(ClientConnectionId caller, SessionId session, long first, long last, boolean whole) {
        if (recovery.isUsable()) {
            responder.repeat(caller, machine.replies().of(session, first, last, executed), whole);
        }
    }

    public void onPeerMessage(int peer, Message message) throws IOException {
        if (message instanceof PeerMessage.Marks marks) {
            recovery.onMarks(peer, marks);
        } else if (message instanceof Decisions page) {
            gaps.onDecisions(peer, page);
        }
        if (message instanceof TransferMessage forTransfer) {
            recovery.onTransferMessage(peer, forTransfer);
        }
    }

    public void onTick() throws IOException {
        direct.dropUnconfirmed();
        if (recovery.isUsable()) {
            condition = warnings.look(machine);
        }
        if (recovery.isUsable() && !early.isPending()) {
            expiryMillis = machine.nextExpiryMillis();
            expiryInstance = executed;
            direct.dropRevoked();
        }
        recovery.onTick();
    }

    /** Does one piece of work, and returns whether more may follow. */
    public boolean step() throws IOException {
        inStep = true;
        boolean more = work();
        inStep = false;
        return more;
    }

    /**
     * Stops running batches before their decision, since the final checkpoint may not hold an undecided batch. Returns
     * whether the stop should wait for the decision of one that has already run. Any thread may call this.
     */
    public boolean prepareStop() {
        return early.prepareStop();
    }

    /** Takes a final checkpoint if that shortens the next start. Call it only after the execution thread has ended. */
    public void checkpointBeforeStop() throws IOException {
        if (!inStep && !recovery.isRecovering() && !early.isPending()) {
            takesLastCheckpoint = true;
            checkpointer.takeIfReplayIsLong();
        }
    }

    private boolean work() throws IOException {
        // Without this check, a state of a later service version would be blamed on its sender, again and again.
        machine.service().requireSupportFor(host.known().get());
        recovery.open();
        boolean busy = recovery.stepTransfer(executed, decided);
        if (!recovery.isUsable()) {
            responder.declineAll();
            direct.declineAll();
            return busy;
        }
        if (!early.isPending()) {
            busy |= serveClients();
        }
        if (executed < decided) {
            return executeNext() || busy;
        }
        if (!early.isPending()) {
            onCaughtUp();
        }
        early.replyTentatively();
        return busy;
    }

    /**
     * Gives each identity's reads and direct calls a turn, and returns whether more may be ready. Decided batches run between
     * turns, so a queue of slow reads cannot hold them up. The state must stand at a decided instance.
     */
    private boolean serveClients() {
        boolean more = direct.serve();
        // A correct client waits for a quorum's answers to a read, but a revoked one would learn the state from one.
        if (!direct.freshness().isConfirmed()) {
            responder.declineAll();
        }
        return responder.serve() || more;
    }

    /** Works on the instance after {@link #executed}, and returns false if its decision has yet to be fetched. */
    private boolean executeNext() throws IOException {
        Decision decision = host.storage().log().decision(executed + 1);
        if (early.isPending()) {
            confirmOrUndo(decision);
            return true;
        }
        if (decision == null) {
            decision = gaps.next(machine.ledger(), decided);
            if (decision == null) {
                return false;
            }
        }
        finish(decision, run(decision.batch()));
        return true;
    }

    /** Keeps the early batch if it is the decided one. If the log lacks the decision, the batch is undone too. */
    private void confirmOrUndo(@Nullable Decision decision) throws IOException {
        BatchEffects effects = decision == null ? null : early.confirm(decision);
        if (decision != null && effects != null) {
            finish(decision, effects);
        } else {
            LOG.info("Replica {} undoes its early execution of instance {}", host.self(), executed + 1);
            host.count(CountedEvent.OVERTURNED);
            recovery.restoreCheckpoint();
        }
    }

    private BatchEffects run(Batch batch) {
        host.probe().begin(MetricsProbe.Stage.EXECUTION);
        long startMillis = host.now();
        BatchEffects effects = machine.run(batch, costs);
        checkpointer.onExecuted(host.now() - startMillis);
        host.probe().end(MetricsProbe.Stage.EXECUTION);
        return effects;
    }

    /** Does what had to wait for the decision of a batch that has run. Replies come first, since snapshots are slow. */
    private void finish(Decision decision, BatchEffects effects) throws IOException {
        executed = decision.instance();
        boolean firstRun = executed > replied;
        if (firstRun) {
            replied = executed;
            effects.answered().forEach(responder::reply);
            effects.answeredLate().forEach(command -> responder.reply(command, false));
        }
        Checkpoint audited = machine.commit(decision, effects);
        recovery.onExecuted(executed);
        checkpointer.onSnapshot(effects.snapshotBytes());
        if (effects.needsCheckpoint()) {
            checkpointer.take();
        }
        Checkpoint digested = audited;
        if (effects.needsBackup()) {
            // The client that ordered a replayed backup has gone long ago, or will order another.
            digested = firstRun && !replay.isUnderWay() ? checkpointer.writeBackup(listener::onBackupWritten) : null;
        }
        if (digested != null) {
            responder.onAudited(digested);
        }
        var unused = serveClients(); // Another step follows every batch.
        checkpointer.takeIfDue(replay.isUnderWay());
        replay.reportProgress(executed, decided);
    }

    private void onCaughtUp() throws IOException {
        gaps.onCaughtUp();
        if (replay.end()) {
            listener.onRestored(machine.ledger().copy());
        }
        if (executesEarly) {
            early.runLocked();
        }
    }

    /** Ends a state transfer that is under way. */
    @Override
    public void close() throws IOException {
        recovery.close();
    }

    private final class RecoveryListener implements StateRecovery.Listener {
        @Override
        public void onDiscarded() {
            early.discard();
        }

        @Override
        public void onRestored(long instance) {
            executed = instance;
        }
    }
}
