package io.quorate.execution;

import io.quorate.LocalFailureException;
import io.quorate.Service;
import io.quorate.accounting.Accounts;
import io.quorate.catchup.DecisionFetcher;
import io.quorate.chain.Batch;
import io.quorate.chain.Decision;
import io.quorate.chain.Notary;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.Probe;
import io.quorate.ledger.Ledger;
import io.quorate.message.ClientMessage;
import io.quorate.message.Condition;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.Reader;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the machine up with the log, which is the only way that decisions reach it, and finds it a state when its own
 * is missing or wrong. After any input, call {@link #step} until it returns false.
 */
public final class Execution implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Execution.class);
    private static final long PROGRESS_MILLIS = 5000;

    /** What execution hands on. Called on its thread. */
    public interface Listener {
        /** The ledger from which ordering may start or go on. It is a copy. */
        void onRestored(Ledger ledger);

        void onCheckpointed();

        /** The listener takes over the draft, which holds the state that a backup has asked for. */
        void onBackupWritten(Checkpoint description, Checkpoints.Draft draft);
    }

    /**
     * A batch that was run before its decision. If the service failed on it, that counts only once it is decided.
     *
     * @param replayIsLong whether a stop would take a checkpoint after it
     */
    private record Early(Batch batch, Machine.@Nullable Effects effects, boolean replayIsLong) {}

    private final Host host;

    private final Costs costs;
    private final Notary notary;
    private final Machine machine;
    private final boolean executesEarly;
    private final TransferProvider transfers;
    private final Listener listener;
    private final Checkpointer checkpointer;
    private final Responder responder;
    private final DirectCalls direct;
    private final Divergence divergence;
    private final DecisionFetcher gaps;
    private final Warnings warnings;
    private volatile Condition condition = Condition.UNKNOWN;

    private long decided;
    private @Nullable Batch locked;
    private long executed;
    private long replied;
    private @Nullable Subject accepted;

    /** The ACCEPT on which the last tentative replies rested. */
    private @Nullable Subject promised;

    /** Found only at ticks, since it takes a look at every session. */
    private long expiryMillis = Long.MAX_VALUE;

    /** Where it was found. Any later batch may have renewed that session. */
    private long expiryInstance;

    private boolean opened;

    /** Whether the machine holds a state that can be trusted, at {@link #executed} or one early batch after it. */
    private boolean usable;

    private volatile @Nullable Early early;
    private @Nullable Transfer transfer;
    private long transferBeyond;
    private String trouble = "";

    /** Whether ordering has yet to be given the ledger, which it is when execution next reaches the log's end. */
    private boolean owesLedger = true;

    private boolean filledGap;
    private long toldMillis;

    /** Whether a step is under way, or has failed, so that the machine may stand between two instances. */
    private volatile boolean inStep;

    /** Once it is set, no batch begins to run before its decision. */
    private volatile boolean stopsSoon;

    /** A stop breaks off any snapshot but the one that it asks for itself. */
    private volatile boolean takesLastCheckpoint;

    public Execution(
            Accounts accounts,
            Digest clusterId,
            Service service,
            Routes routes,
            TransferProvider transfers,
            BooleanSupplier stopping,
            Listener listener) {
        this.host = accounts.host();
        costs = new ChargedCosts(accounts.identities());
        this.transfers = transfers;
        this.listener = listener;
        notary = new Notary(clusterId, host.keys().scheme());
        BooleanSupplier breaksOff = () -> stopping.getAsBoolean() && !takesLastCheckpoint;
        machine = new Machine(service, host.keys().genesis(), host.settings().skipped(), breaksOff);
        executesEarly = service.executesEarly();
        checkpointer = new Checkpointer(host, machine, stopping, listener::onCheckpointed);
        responder = new Responder(accounts, machine, routes);
        direct = new DirectCalls(accounts, machine);
        divergence = new Divergence(host, clusterId);
        warnings = new Warnings(host);
        gaps = new DecisionFetcher(host, notary, Reader.EXECUTION);
        decided = host.storage().log().recovered().decided();
    }

    /** For any thread. */
    public QuorumContact contact() {
        return direct.contact();
    }

    public boolean executesEarly() {
        return executesEarly;
    }

    /** For any thread. */
    public boolean repliesTentatively() {
        return executesEarly && host.settings().tentative();
    }

    public long executed() {
        return executed;
    }

    /** The highest instance that it has stood at or replied for, even if its state was replaced since. */
    public long answered() {
        return Math.max(Math.max(replied, executed), promised == null ? 0 : promised.instance());
    }

    public long answeredQuestions() {
        return responder.answeredQuestions();
    }

    /** The agreed time at which the service is next due to be called, with no request; {@link Long#MAX_VALUE} for never. */
    public long dueMillis() {
        if (!usable) {
            return Long.MAX_VALUE;
        }
        long timerMillis = machine.agenda().nextDueMillis();
        return expiryInstance == executed && expiryMillis > machine.ledger().agreedMillis()
                ? Math.min(timerMillis, expiryMillis)
                : timerMillis;
    }

    public boolean mayBackUp(Caller caller) {
        return usable && machine.mayBackUp(caller.identity());
    }

    public boolean isRecovering() {
        return !usable || transfer != null;
    }

    /** What an operator should know; empty if all is well. */
    public String note() {
        return transfer == null ? divergence.deadlock() : trouble + "; " + transfer.progress();
    }

    /** For any thread. It is as old as the last tick. */
    public Condition condition() {
        return condition;
    }

    public void onProgress(long nowDecided, @Nullable Batch nowLocked) {
        decided = Math.max(decided, nowDecided);
        locked = nowLocked;
    }

    /** This replica has cast this ACCEPT, and tentative replies are wanted. */
    public void onAccepted(@Nullable Subject accept) {
        accepted = accept;
    }

    /** Ordering is stuck after this instance. */
    public void onStateNeeded(long stuckAt) {
        if (usable && executed == stuckAt) {
            beginTransfer(executed, "its peers no longer keep instance " + (executed + 1));
        }
    }

    public void onRead(Caller caller, ClientMessage.Read read, long instance) {
        responder.onRead(caller, read, instance);
    }

    public void onDirect(Caller caller, ClientMessage.Direct call, long instance) {
        direct.onCall(caller, call, instance);
    }

    public void onClientClosed(Caller caller) {
        direct.onClosed(caller);
    }

    /** Sends again the kept answers to a session's parked commands. */
    public void repeatLate(Caller caller, SessionId session, boolean whole) {
        if (usable) {
            responder.repeatLate(caller, session.number(notary.clusterId()), executed, whole);
        }
    }

    public void onAskAudit(Caller caller, ClientMessage.AskAudit ask) {
        responder.onAskAudit(caller, ask);
    }

    /** Sends again the kept results of this range of a session's bundles. */
    public void repeat(Caller caller, SessionId session, long first, long last, boolean whole) {
        if (usable) {
            responder.repeat(caller, machine.replies().of(session, first, last, executed), whole);
        }
    }

    public void onPeerMessage(int peer, Message message) throws IOException {
        if (message instanceof PeerMessage.Marks marks) {
            divergence.onMarks(peer, marks);
        } else if (message instanceof Decisions page) {
            gaps.onDecisions(peer, page);
        }
        if (transfer != null && message instanceof TransferMessage forTransfer) {
            transfer.onMessage(peer, forTransfer);
        }
    }

    public void onTick() throws IOException {
        direct.dropUnconfirmed();
        if (usable) {
            condition = warnings.look(machine);
        }
        if (usable && early == null) {
            expiryMillis = machine.nextExpiryMillis();
            expiryInstance = executed;
            direct.dropRevoked();
        }

        String parted = usable ? divergence.onTick(host.known().get()) : null;
        if (parted != null) {
            host.count(Event.OUTVOTED);
            LOG.error(
                    "Replica {} is outvoted: its results parted from the others' {}. It repairs itself; if this recurs,"
                            + " the service is not deterministic, or this host is faulty.",
                    host.self(),
                    parted);
            replaceState("its results parted from the others' " + parted);
        }
    }

    /** Does one piece of work, and returns whether more may follow. */
    public boolean step() throws IOException {
        inStep = true;
        boolean more = work();
        inStep = false;
        return more;
    }

    /**
     * Runs no more batches before their decision, since no checkpoint may hold one. Returns whether the stop should still wait
     * for the decision of one that has run. For any thread.
     */
    public boolean prepareStop() {
        stopsSoon = true;
        Early undecided = early;
        return undecided != null && undecided.replayIsLong();
    }

    /** For a replica that was asked to stop, once its thread has ended. */
    public void checkpointBeforeStop() throws IOException {
        if (!inStep && usable && early == null && transfer == null) {
            takesLastCheckpoint = true;
            checkpointer.takeIfReplayIsLong();
        }
    }

    private boolean work() throws IOException {
        // Or a state of a later version would be taken for a faulty sender's, again and again.
        machine.service().requireSupportFor(host.known().get());
        if (!opened) {
            opened = true;
            resume(checkpointer.startAfresh() || checkpointer.restore());
        }
        boolean busy = transfer != null && stepTransfer(transfer);
        if (!usable) {
            responder.declineAll();
            direct.declineAll();
            return busy;
        }
        if (early == null) {
            busy |= serveClients();
        }
        if (executed < decided) {
            return executeNext() || busy;
        }
        if (early == null) {
            onCaughtUp();
        }
        replyTentatively();
        return busy;
    }

    /**
     * Gives each identity's reads and direct calls a turn, and returns whether more may be ready. Decided batches run between
     * turns, so a queue of slow reads cannot hold them up. The machine must stand at a decided instance.
     */
    private boolean serveClients() {
        boolean more = direct.serve();
        // A correct client waits for a quorum's answers to a read, but a revoked one would learn the state from one.
        if (!direct.contact().isConfirmed()) {
            responder.declineAll();
        }
        return responder.serve() || more;
    }

    /** Once for each regency in which this replica accepts the batch that it has run. */
    private void replyTentatively() {
        Machine.Effects effects = early == null ? null : early.effects();
        if (early == null
                || effects == null
                || accepted == null
                || accepted.equals(promised)
                || !accepted.digest().equals(early.batch().digest())) {
            return;
        }
        promised = accepted;
        if (responder.replyTentatively(accepted, effects)) {
            host.count(Event.REPLIED_TENTATIVELY);
        }
    }

    private void resume(boolean restored) throws IOException {
        early = null;
        if (!restored) {
            replaceState("it has no checkpoint that it can use");
            return;
        }
        usable = true;
        executed = machine.ledger().instance();
        toldMillis = host.now();
        divergence.clear();
        divergence.record(executed, machine.results());
    }

    private boolean executeNext() throws IOException {
        Decision decision = host.storage().log().decision(executed + 1);
        if (decision == null && early == null) {
            decision = fillGap();
            if (decision == null) {
                return false;
            }
        }
        Machine.Effects effects = early == null ? null : early.effects();
        if (decision == null
                || (early != null
                        && (effects == null
                                || !early.batch()
                                        .digest()
                                        .equals(decision.batch().digest())))) {
            LOG.info("Replica {} undoes its early execution of instance {}", host.self(), executed + 1);
            host.count(Event.OVERTURNED);
            resume(checkpointer.restore());
            return true;
        }
        early = null;
        finish(decision, effects == null ? run(decision.batch()) : effects);
        return true;
    }

    private Machine.Effects run(Batch batch) {
        host.probe().begin(Probe.Stage.EXECUTION);
        long startMillis = host.now();
        Machine.Effects effects = machine.run(batch, costs);
        checkpointer.onExecuted(host.now() - startMillis);
        host.probe().end(Probe.Stage.EXECUTION);
        return effects;
    }

    private void finish(Decision decision, Machine.Effects effects) throws IOException {
        executed = decision.instance();
        boolean firstRun = executed > replied;
        if (firstRun) {
            replied = executed;
            effects.answered.forEach(responder::reply);
            effects.answeredLate.forEach(command -> responder.reply(command, false));
        }
        Checkpoint audited = machine.commit(decision, effects);
        divergence.record(executed, machine.results());
        checkpointer.onSnapshot(effects.snapshotBytes);
        if (effects.checkpoint) {
            checkpointer.take();
        }
        Checkpoint digested = audited;
        if (effects.backup) {
            // The client of a backup that is replayed is long gone, or it orders another.
            digested = firstRun && !owesLedger ? checkpointer.writeBackup(listener::onBackupWritten) : null;
        }
        if (digested != null) {
            responder.onAudited(digested);
        }
        var unused = serveClients(); // Another step follows every batch.
        checkpointer.takeIfDue(owesLedger);
        if (owesLedger && host.now() - toldMillis >= PROGRESS_MILLIS) {
            toldMillis = host.now();
            LOG.info("Replica {} replays its log: it is at instance {} of {}", host.self(), executed, decided);
        }
    }

    /** The log lacks a decision: it was damaged, or a transfer ended before the oldest that is kept. */
    private @Nullable Decision fillGap() {
        Decision decision = gaps.take(machine.ledger());
        List<Integer> peers = host.known().get().ids().stream()
                .filter(id -> id != host.self())
                .toList();
        boolean served = gaps.fetch(executed + 1, decided, peers, List.of());
        if (decision != null) {
            filledGap = true;
            host.count(Event.FILLED_GAP);
        } else if (!served) {
            beginTransfer(executed, "neither its log nor its peers have instance " + (executed + 1));
        }
        return decision;
    }

    private void onCaughtUp() throws IOException {
        if (filledGap) {
            filledGap = false;
            checkpointer.take(); // So that the next start does not need the gap again.
        }
        if (owesLedger) {
            owesLedger = false;
            listener.onRestored(machine.ledger().copy());
        }
        Batch next = locked;
        if (executesEarly && next != null && machine.ledger().isExtendedBy(next.header(), notary.clusterId())) {
            // Each thread writes its field before it reads the other's.
            // A stop therefore either sees this batch or prevents it.
            early = new Early(next, null, checkpointer.isReplayLong());
            if (stopsSoon) {
                early = null;
                return;
            }
            host.count(Event.EXECUTED_EARLY);
            try {
                early = new Early(next, run(next), checkpointer.isReplayLong());
            } catch (LocalFailureException e) {
                LOG.debug("Replica {} runs instance {} again once it is decided", host.self(), executed + 1, e);
            }
        }
    }

    private void replaceState(String reason) throws IOException {
        usable = false;
        early = null;
        close();
        beginTransfer(-1, reason);
    }

    private void beginTransfer(long beyond, String reason) {
        if (transfer == null) {
            LOG.warn("Replica {} fetches a state from its peers: {}", host.self(), reason);
            trouble = reason;
            transferBeyond = beyond;
            transfer = transfers.begin(host, notary, machine, beyond);
        }
    }

    private boolean stepTransfer(Transfer running) throws IOException {
        if (transferBeyond >= 0 && isServedAfterAll() && !running.mayPass(decided)) {
            close();
            if (!usable) {
                resume(checkpointer.restore());
            }
            return true;
        }
        boolean busy = running.step();
        usable &= !running.holdsMachine();
        Checkpoint vouched = running.result();
        if (vouched != null) {
            close();
            checkpointer.adopt(vouched);
            host.count(Event.TRANSFERRED);
            owesLedger = true;
            resume(true);
        }
        return busy;
    }

    private boolean isServedAfterAll() {
        return executed > transferBeyond
                || (decided > transferBeyond && host.storage().log().decision(transferBeyond + 1) != null);
    }

    /** Ends a transfer that is under way. */
    @Override
    public void close() throws IOException {
        Transfer ended = transfer;
        transfer = null;
        if (ended != null) {
            ended.close();
        }
    }
}
