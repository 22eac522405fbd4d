package io.quorate.node;

import io.quorate.Service;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.RoundTrip;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.ordering.Ordering;
import io.quorate.ordering.PeerMessageDispatcher;
import io.quorate.ordering.views.ViewListener;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.storage.ConsensusLog;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Ordering} on the ordering thread, and creates the drivers of the other two threads. All input arrives
 * here and is passed on to the part that handles it. After each step it publishes ordering's state in volatile fields,
 * from which other threads read the status.
 */
final class OrderingDriver implements PeerMessageDispatcher.OtherThreads, ViewListener {
    private static final long SLOW_TICK_MILLIS = 100;

    /** A replica that has received only periodic messages for this long checks its timers less often, to save CPU. */
    private static final long IDLE_AFTER_MILLIS = 1000;

    private static final int IDLE_TICKS = 3;

    private final ReplicaHost host;
    private final ReplicaAccounts accounts;
    private final ReplicaNode.Owner owner;
    private final BoundedTaskQueue queue;
    private final Ordering ordering;
    private final PeerMessageDispatcher dispatcher;
    private final ExecutionDriver execution;
    private final ArchiveDriver archive;
    private final Runnable advance;
    private final AtomicLong synced = new AtomicLong();
    private long slowTickMillis = Long.MIN_VALUE;
    private long workMillis;
    private long ticks;

    private volatile Position position;
    private volatile int leader;
    private volatile @Nullable ViewChain views;
    private volatile List<Equivocation> evidence = List.of();
    private volatile List<RoundTrip> roundTrips = List.of();

    /** What the drivers are made from, besides the host. */
    record Parts(
            Service service,
            TransferProvider transfers,
            ReplicaExecutors executors,
            ReplicaNode.Owner owner,
            Consumer<BoundedTaskQueue.Task> guard,
            BooleanSupplier stopping) {}

    OrderingDriver(ReplicaHost unmetered, Parts parts, Digest clusterId, boolean founder) {
        accounts = ReplicaAccounts.open(unmetered);
        host = accounts.host();

        owner = parts.owner();
        workMillis = host.now();
        queue = queueFor(parts.executors().ordering(), parts);
        advance = queue.signal(this::advance);
        host.storage().log().listen(new ConsensusLog.Listener() {
            @Override
            public void onSynced(long ticket) {
                synced.accumulateAndGet(ticket, Math::max);
                advance.run();
            }

            @Override
            public void onFailure(IOException cause) {
                queue.post(() -> {
                    throw cause;
                });
            }
        });
        archive = new ArchiveDriver(
                accounts,
                queueFor(parts.executors().archive(), parts),
                parts.transfers().stateServer(host, () -> leader));
        execution = new ExecutionDriver(
                accounts, clusterId, parts, queueFor(parts.executors().execution(), parts), archive, this::onRestored);
        ordering = new Ordering(accounts, clusterId, founder, execution, this);
        dispatcher = new PeerMessageDispatcher(accounts, ordering, this);
        position = ordering.position();
    }

    private BoundedTaskQueue queueFor(Executor executor, Parts parts) {
        return new BoundedTaskQueue(
                executor, parts.guard(), host.settings().heap().taskQueueBytes(), () -> host.count(CountedEvent.SHED));
    }

    ExecutionDriver execution() {
        return execution;
    }

    Position position() {
        return position;
    }

    NodeGauges gauges() {
        return new NodeGauges(
                ordering.orderingStatus(),
                execution.executed().questions(),
                host.storage().log().backlogBytes(),
                execution.queuedBytes(),
                archive.queuedBytes());
    }

    List<RoundTrip> roundTrips() {
        return roundTrips;
    }

    List<Equivocation> evidence() {
        return evidence;
    }

    @Nullable
    ViewChain views() {
        return views;
    }

    boolean admits(ClientConnectionId caller, Message message) {
        return ordering.admits(caller, message);
    }

    /**
     * Gives ordering some input, and queues one call of {@link Ordering#advance} behind the input that is already
     * waiting.
     */
    void order(Consumer<Ordering> input) {
        input.accept(ordering);
        advance.run();
    }

    void onTick() {
        boolean idle = host.now() - workMillis > IDLE_AFTER_MILLIS
                && !execution.executed().recovering();
        if (++ticks % (idle ? IDLE_TICKS : 1) != 0) {
            return;
        }
        order(Ordering::onTick);
        if (isVoting()) {
            execution.confirmSelf();
        }
        if (host.now() >= slowTickMillis) {
            slowTickMillis = host.now() + (idle ? IDLE_AFTER_MILLIS : SLOW_TICK_MILLIS);
            execution.tick();
            archive.tick();
        }
    }

    private boolean isVoting() {
        return position.standing() == ParticipationState.VOTING;
    }

    private void onWork() {
        workMillis = host.now();
        slowTickMillis = Math.min(slowTickMillis, workMillis + SLOW_TICK_MILLIS);
    }

    void onPeerMessage(int peer, Message message) {
        accounts.peers().onMessage(peer, message);
        if (!message.isPeriodic()) {
            onWork();
        }
        if (dispatcher.dispatch(peer, message)) {
            advance.run();
        }
    }

    void onIntroduction(Message message, Consumer<Message> reply) {
        dispatcher.dispatchIntroduction(message, reply);
        advance.run();
    }

    /**
     * Verifies a bundle on the caller's thread if ordering would otherwise have to, and returns false if it is forged.
     * Only the leader verifies bundles that come straight from a client, and it does so early only for the connection
     * that has the session.
     */
    boolean prepare(ClientConnectionId caller, Message message) {
        return leader != host.self()
                || !(message instanceof ClientMessage.Submit submit
                        && submit.bundle() instanceof RequestBundle requests)
                || submit.repeat()
                || !execution.isRoutedTo(requests.session(), caller)
                || ordering.checkAhead(requests);
    }

    void onClientMessage(ClientConnectionId caller, Message message) {
        onWork();
        if (message instanceof ClientMessage.AskAudit ask) {
            execution.onAskAudit(caller, ask);
        } else if (message instanceof FetchChunk fetch) {
            execution.onBackupFetch(caller, fetch);
        } else if (message instanceof ClientMessage.Direct call) {
            execution.onDirect(caller, call, isVoting());
        } else {
            order(input -> input.onClientMessage(caller, message));
        }
    }

    void onClientClosed(ClientConnectionId caller) {
        order(input -> input.onClientClosed(caller));
        execution.onClientClosed(caller);
    }

    /** On the execution thread. */
    private void onRestored(Ledger ledger) {
        queue.post(() -> order(input -> input.onRestored(ledger)));
    }

    private void advance() {
        ordering.onSynced(synced.get());
        ordering.advance();
        position = ordering.position();
        if (isVoting()) {
            execution.onVoting();
        }
        leader = ordering.leader();
        views = ordering.views();
        evidence = ordering.evidence();
        roundTrips = ordering.roundTrips();
    }

    @Override
    public void onFetchDecisions(int peer, FetchDecisions fetch) {
        archive.onFetchDecisions(peer, fetch);
    }

    @Override
    public void onCheckpointRequest(int peer, TransferMessage request) {
        archive.onCheckpointRequest(peer, request);
    }

    @Override
    public void onRecoveryAnswer(int peer, TransferMessage answer) {
        execution.onPeerMessage(peer, answer);
    }

    @Override
    public void onMarks(int peer, PeerMessage.Marks marks) {
        if (!marks.marks().isEmpty()) {
            archive.onPeerExecuted(peer, marks.marks().get(0).instance());
        }
        execution.onPeerMessage(peer, marks);
    }

    @Override
    public void onView(View view) {
        owner.onView(view);
    }

    @Override
    public void onRemoved(View view) {
        host.count(CountedEvent.REMOVED);
        owner.onRemoved(view);
    }

    /** Closes the files of transfers. The replica's threads must have stopped. */
    void release() throws IOException {
        archive.close();
        execution.close();
    }
}
