package io.quorate.node;

import io.quorate.LocalFailureException;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.execution.Execution;
import io.quorate.execution.replies.QuorumFreshness;
import io.quorate.execution.replies.ReplyRoutes;
import io.quorate.execution.service.FailedRequest;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.message.ClientMessage;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.ordering.OrderingOutput;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Execution} on the execution thread. It turns ordering's output, and the messages that need the service,
 * into tasks for that thread, and publishes how far execution has got. Ordering therefore never waits for the service.
 * Unless a method says otherwise, it is called on the ordering thread.
 */
final class ExecutionDriver implements OrderingOutput, Execution.Listener {
    /** How far ordering has got. Execution needs only the newest of these, since it reads the decisions from the log. */
    private record Progress(
            long decided, @Nullable Batch locked, @Nullable VoteSubject accepted) {}

    private final ReplicaHost host;
    private final BoundedTaskQueue queue;
    private final ArchiveDriver archive;
    private final Consumer<Ledger> restoredLedgers;
    private final ReplyRoutes routes = new ReplyRoutes();
    private final Execution execution;
    private final QuorumFreshness contact;
    private final Runnable execute;
    private final Runnable tick;
    private final Set<ClientConnectionId> directCallers = new HashSet<>();
    private volatile Progress progress = new Progress(0, null, null);
    private volatile ExecutionProgress executed = new ExecutionProgress(0, 0, Long.MAX_VALUE, true, "");

    /** The last instance that ordering has locked or decided. */
    private long reached;

    /** How far ordering had got when this replica began to vote in this run. */
    private volatile long votingSince = Long.MAX_VALUE;

    /** Each ledger that execution restores is passed to the given consumer, on the execution thread. */
    ExecutionDriver(
            ReplicaAccounts accounts,
            Digest clusterId,
            OrderingDriver.Parts parts,
            BoundedTaskQueue queue,
            ArchiveDriver archive,
            Consumer<Ledger> restoredLedgers) {
        this.host = accounts.host();
        this.queue = queue;
        this.archive = archive;
        this.restoredLedgers = restoredLedgers;
        execute = queue.signal(this::execute);
        execution =
                new Execution(accounts, clusterId, parts.service(), routes, parts.transfers(), parts.stopping(), this);
        contact = execution.freshness();
        tick = queue.signal(() -> {
            execution.onTick();
            execute();
        });
    }

    void start() {
        execute.run();
    }

    void tick() {
        tick.run();
    }

    /** Notes the first moment in this run at which the replica votes. Later calls do nothing. */
    void onVoting() {
        if (votingSince == Long.MAX_VALUE) {
            votingSince = reached;
            confirmSelf();
        }
    }

    /** Counts this replica, as any other voting member, toward the quorum that confirms that its state is current. */
    void confirmSelf() {
        onReached(host.self(), host.now(), reached);
    }

    /** For any thread. Whether this is the connection to which the session's replies go. */
    boolean isRoutedTo(SessionId session, ClientConnectionId caller) {
        return routes.leadsTo(session, caller);
    }

    void onPeerMessage(int peer, Message message) {
        queue.offer(peer, message.encodedBytes(), thenExecute(() -> execution.onPeerMessage(peer, message)));
    }

    void onAskAudit(ClientConnectionId caller, ClientMessage.AskAudit ask) {
        offer(caller, 0, () -> execution.onAskAudit(caller, ask));
    }

    /**
     * Passes a client's request for a chunk of a backup to the archive, by way of the execution thread, which alone may
     * ask the service about the client's rights. A client without the right gets an empty chunk, which means that the
     * state is gone for good. A replica that no quorum confirms sends nothing, so the client asks another and may come
     * back.
     */
    void onBackupFetch(ClientConnectionId caller, FetchChunk fetch) {
        offer(caller, 0, () -> {
            long untilMillis = contact.untilMillis();
            if (execution.mayBackUp(caller)) {
                archive.onBackupFetch(caller, fetch, untilMillis);
            } else {
                host.network()
                        .reply(caller, new TransferMessage.Chunk(fetch.checkpoint(), fetch.offset(), new byte[0]));
            }
        });
    }

    /** Queues a direct call. If this replica does not vote or has no room, it replies that the service never saw the call. */
    void onDirect(ClientConnectionId caller, ClientMessage.Direct call, boolean voting) {
        long instance = reached;
        directCallers.add(caller);
        if (!voting || !offer(caller, call.payload().length, () -> execution.onDirect(caller, call, instance))) {
            host.network().reply(caller, new ReplyMessage.DirectReply(call.id(), null));
        }
    }

    void onClientClosed(ClientConnectionId caller) {
        if (directCallers.remove(caller)) {
            queue.post(() -> execution.onClientClosed(caller));
        }
    }

    private boolean offer(ClientConnectionId caller, int bytes, BoundedTaskQueue.Task task) {
        return queue.offer(caller.identity(), bytes, thenExecute(task));
    }

    private BoundedTaskQueue.Task thenExecute(BoundedTaskQueue.Task task) {
        return () -> {
            task.run();
            execute.run();
        };
    }

    /** On the execution thread. It takes one step and queues the next, so that other tasks run in between. */
    private void execute() throws IOException {
        Progress newest = progress;
        execution.onProgress(newest.decided(), newest.locked());
        execution.onAccepted(newest.accepted());
        boolean more = step();
        executed = new ExecutionProgress(
                execution.executed(),
                execution.answeredQuestions(),
                execution.dueMillis(),
                execution.isRecovering(),
                execution.note());
        if (more) {
            execute.run();
        }
    }

    private boolean step() throws IOException {
        try {
            return execution.step();
        } catch (LocalFailureException e) {
            if (Arrays.stream(e.getSuppressed())
                    .anyMatch(detail -> detail instanceof FailedRequest request && request.instance() > votingSince)) {
                e.addSuppressed(new NeverAnsweredMarker());
            }
            throw e;
        }
    }

    @Override
    public void onProgress(long decided, @Nullable Batch locked, @Nullable VoteSubject accepted) {
        reached = locked == null ? decided : decided + 1;
        Batch useful = execution.executesEarly() ? locked : null;
        Batch before = progress.locked();
        VoteSubject promised = useful != null && execution.repliesTentatively() ? accepted : null;
        if (decided != progress.decided()
                || !Objects.equals(promised, progress.accepted())
                || (useful != null && (before == null || !before.digest().equals(useful.digest())))) {
            progress = new Progress(decided, useful, promised);
            execute.run();
        }
    }

    /** For any thread. */
    @Override
    public ExecutionProgress executed() {
        return executed;
    }

    @Override
    public void onReached(int peer, long askedMillis, long instance) {
        Member member = host.known().get().member(peer);
        if (member != null) {
            boolean before = contact.isConfirmed();
            contact.onAnswer(member, askedMillis, instance);
            if (!before && contact.isConfirmed()) {
                execute.run(); // Direct calls may be waiting for this.
            }
        }
    }

    @Override
    public boolean isConfirmed() {
        return contact.isConfirmed();
    }

    @Override
    public void onStateNeeded(long decided) {
        queue.offer(host.self(), 0, thenExecute(() -> execution.onStateNeeded(decided)));
    }

    @Override
    public void onRead(ClientConnectionId caller, ClientMessage.Read read, long instance) {
        offer(caller, read.encodedBytes(), () -> execution.onRead(caller, read, instance));
    }

    @Override
    public boolean route(SessionId session, ClientConnectionId caller, int replier) {
        return routes.set(session, caller, replier);
    }

    @Override
    public void unroute(SessionId session, ClientConnectionId caller) {
        routes.clear(session, caller);
    }

    @Override
    public void onRepliesMissed(ClientConnectionId caller, SessionId session, long first, long last, boolean whole) {
        if (first <= last) {
            offer(caller, 0, () -> execution.repeat(caller, session, first, last, whole));
        }
    }

    @Override
    public void onLateRepliesMissed(ClientConnectionId caller, SessionId session, boolean whole) {
        offer(caller, 0, () -> execution.repeatLate(caller, session, whole));
    }

    /** On the execution thread. */
    @Override
    public void onRestored(Ledger ledger) {
        restoredLedgers.accept(ledger);
    }

    /** On the execution thread. */
    @Override
    public void onBackupWritten(Checkpoint description, CheckpointStore.Draft draft) {
        archive.onBackupWritten(description, draft);
    }

    /** On the execution thread. */
    @Override
    public void onCheckpointed() {
        archive.tick();
    }

    long queuedBytes() {
        return queue.queuedBytes();
    }

    /** For any thread. */
    MemoryAndClockStatus condition() {
        return execution.condition();
    }

    /** For any thread. */
    boolean repliesTentatively() {
        return execution.repliesTentatively();
    }

    /** For any thread. */
    boolean prepareStop() {
        return execution.prepareStop();
    }

    /** For any thread, once the replica's threads have stopped. */
    long answered() {
        return execution.answered();
    }

    /** For any thread, once the replica's threads have stopped. */
    void checkpointBeforeStop() throws IOException {
        execution.checkpointBeforeStop();
    }

    /** For any thread, once the replica's threads have stopped. */
    void close() throws IOException {
        execution.close();
    }
}
