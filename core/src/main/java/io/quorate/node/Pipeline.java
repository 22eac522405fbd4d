package io.quorate.node;

import io.quorate.LocalFailureException;
import io.quorate.Service;
import io.quorate.accounting.Accounts;
import io.quorate.catchup.DecisionServer;
import io.quorate.chain.Batch;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Limits;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.chain.ViewChain;
import io.quorate.crypto.Digest;
import io.quorate.execution.Execution;
import io.quorate.execution.FailedRequest;
import io.quorate.execution.QuorumContact;
import io.quorate.execution.Routes;
import io.quorate.execution.Seeder;
import io.quorate.execution.TransferProvider;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Condition;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage;
import io.quorate.message.RoundTrip;
import io.quorate.message.Standing;
import io.quorate.message.TransferMessage;
import io.quorate.message.TransferMessage.Decisions;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.message.TransferMessage.FetchDecisions;
import io.quorate.ordering.Ordering;
import io.quorate.ordering.Outlet;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.Checkpoints;
import io.quorate.storage.Log;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins ordering, execution and the archive, so that each is touched only on its own lane. */
final class Pipeline implements Outlet, Execution.Listener {
    private static final long SLOW_TICK_MILLIS = 100;

    /** A replica that has heard nothing but positions, marks and pings for this long looks at its timers less often. */
    private static final long IDLE_AFTER_MILLIS = 1000;

    private static final int IDLE_TICKS = 3;

    /** Execution needs only the newest, since it reads decisions from the log. */
    private record Progress(
            long decided, @Nullable Batch locked, @Nullable Subject accepted) {}

    private final Host host;
    private final Accounts accounts;
    private final ReplicaNode.Owner owner;
    private final Lane orderingLane;
    private final Lane executionLane;
    private final Lane archiveLane;
    private final Routes routes = new Routes();
    private final Ordering ordering;
    private final Execution execution;
    private final QuorumContact contact;
    private final DecisionServer decisions;
    private final Seeder seeder;
    private final Runnable advance;
    private final Runnable execute;
    private final Runnable executionTick;
    private final Runnable archiveTick;
    private final AtomicLong synced = new AtomicLong();
    private long slowTickMillis = Long.MIN_VALUE;
    private long workMillis;
    private long ticks;
    private volatile Progress progress = new Progress(0, null, null);
    private volatile Position position;
    private volatile int leader;
    private volatile @Nullable ViewChain views;
    private volatile List<Equivocation> evidence = List.of();
    private volatile List<RoundTrip> roundTrips = List.of();
    private volatile Executed executed = new Executed(0, 0, Long.MAX_VALUE, true, "");

    /** The last instance that ordering has locked or decided. */
    private long reached;

    /** How far ordering had got when it began to vote in this run. */
    private volatile long votingSince = Long.MAX_VALUE;

    private final Set<Caller> directCallers = new HashSet<>();

    /** What a pipeline is made from, besides the host. */
    record Parts(
            Service service,
            TransferProvider transfers,
            Lanes lanes,
            ReplicaNode.Owner owner,
            Consumer<Lane.Task> guard,
            BooleanSupplier stopping) {}

    Pipeline(Host unmetered, Parts parts, Digest clusterId, boolean founder) {
        accounts = Accounts.open(unmetered);
        host = accounts.host();
        long laneBytes = host.settings().heap().laneBytes();
        owner = parts.owner();
        workMillis = host.now();
        orderingLane = new Lane(parts.lanes().ordering(), parts.guard(), laneBytes);
        executionLane = new Lane(parts.lanes().execution(), parts.guard(), laneBytes);
        archiveLane = new Lane(parts.lanes().archive(), parts.guard(), laneBytes);
        advance = orderingLane.signal(this::advance);
        execute = executionLane.signal(this::execute);
        host.storage().log().listen(new Log.Listener() {
            @Override
            public void onSynced(long ticket) {
                synced.accumulateAndGet(ticket, Math::max);
                advance.run();
            }

            @Override
            public void onFailure(IOException cause) {
                orderingLane.post(() -> {
                    throw cause;
                });
            }
        });
        ordering = new Ordering(accounts, clusterId, founder, this);
        position = ordering.position();
        execution =
                new Execution(accounts, clusterId, parts.service(), routes, parts.transfers(), parts.stopping(), this);
        contact = execution.contact();
        decisions = new DecisionServer(host);
        seeder = parts.transfers().seeder(host, () -> leader);
        archiveTick = archiveLane.signal(seeder::onTick);
        executionTick = executionLane.signal(() -> {
            execution.onTick();
            execute();
        });
    }

    void start() {
        execute.run();
    }

    Position position() {
        return position;
    }

    Vitals vitals() {
        return new Vitals(
                ordering.outlook(),
                executed.questions(),
                host.storage().log().backlogBytes(),
                executionLane.queuedBytes(),
                archiveLane.queuedBytes());
    }

    Condition condition() {
        return execution.condition();
    }

    List<RoundTrip> roundTrips() {
        return roundTrips;
    }

    boolean repliesTentatively() {
        return execution.repliesTentatively();
    }

    List<Equivocation> evidence() {
        return evidence;
    }

    @Nullable
    ViewChain views() {
        return views;
    }

    boolean admits(Caller caller, Message message) {
        return ordering.admits(caller, message);
    }

    /** Gives ordering some input. It advances once the burst is over. */
    void order(Consumer<Ordering> input) {
        input.accept(ordering);
        advance.run();
    }

    void onTick() {
        boolean idle = host.now() - workMillis > IDLE_AFTER_MILLIS && !executed.recovering();
        if (++ticks % (idle ? IDLE_TICKS : 1) != 0) {
            return;
        }
        order(Ordering::onTick);
        confirmSelf();
        if (host.now() >= slowTickMillis) {
            slowTickMillis = host.now() + (idle ? IDLE_AFTER_MILLIS : SLOW_TICK_MILLIS);
            executionTick.run();
            archiveTick.run();
        }
    }

    /** This replica counts in a quorum as any other member does. */
    private void confirmSelf() {
        if (position.standing() == Standing.VOTING) {
            onReached(host.self(), host.now(), reached);
        }
    }

    private void onWork() {
        workMillis = host.now();
        slowTickMillis = Math.min(slowTickMillis, workMillis + SLOW_TICK_MILLIS);
    }

    void onPeerMessage(int peer, Message message) {
        accounts.peers().onMessage(peer, message);
        if (!(message instanceof Position
                || message instanceof PeerMessage.Marks
                || message instanceof PeerMessage.Ping
                || message instanceof PeerMessage.Pong)) {
            onWork();
        }
        if (message instanceof PeerMessage.Marks marks && !marks.marks().isEmpty()) {
            shedUnless(archiveLane.offer(
                    peer,
                    0,
                    () -> seeder.onPeerExecuted(peer, marks.marks().get(0).instance())));
        }
        if (message instanceof FetchDecisions fetch) {
            // Counted as the page that it asks for, since that is the work that others wait behind.
            readHistory(peer, Limits.MIB, () -> decisions.onFetch(peer, fetch));
        } else if (message instanceof FetchChunk || message instanceof TransferMessage.FetchOffers) {
            readHistory(peer, 0, () -> seeder.onPeerMessage(peer, (TransferMessage) message));
        } else if (message instanceof PeerMessage.Marks
                || message instanceof TransferMessage.Offers
                || message instanceof TransferMessage.Chunk
                || (message instanceof Decisions page && page.reader() == TransferMessage.Reader.EXECUTION)) {
            shedUnless(executionLane.offer(
                    peer, message.encodedBytes(), thenExecute(() -> execution.onPeerMessage(peer, message))));
        } else {
            order(input -> input.onPeerMessage(peer, message));
        }
    }

    /** A peer that has had more than any recovery needs gets no answer, and the disk is not read for it. */
    private void readHistory(int peer, int bytes, Lane.Task task) {
        shedUnless(archiveLane.offer(peer, bytes, () -> {
            if (shedUnless(accounts.peers().mayReadHistory(peer))) {
                task.run();
            }
        }));
    }

    /** Only a leader verifies what comes straight from a client, and only for the connection that has the session. */
    boolean prepare(Caller caller, Message message) {
        return leader != host.self()
                || !(message instanceof ClientMessage.Submit submit && submit.bundle() instanceof Requests requests)
                || submit.repeat()
                || !routes.leadsTo(requests.session(), caller)
                || ordering.checkAhead(requests);
    }

    void onClientMessage(Caller caller, Message message) {
        onWork();
        if (message instanceof ClientMessage.AskAudit ask) {
            toExecution(caller, 0, () -> execution.onAskAudit(caller, ask));
        } else if (message instanceof FetchChunk fetch) {
            toExecution(caller, 0, () -> onBackupFetch(caller, fetch));
        } else if (message instanceof ClientMessage.Direct call) {
            onDirect(caller, call);
        } else {
            order(input -> input.onClientMessage(caller, message));
        }
    }

    /**
     * On the execution lane, which alone may ask the service. A replica that no quorum confirms sends nothing, so that
     * the backup asks another and may come back. An empty chunk would tell it that the state is gone for good.
     */
    private void onBackupFetch(Caller caller, FetchChunk fetch) {
        long untilMillis = contact.untilMillis();
        if (execution.mayBackUp(caller)) {
            shedUnless(archiveLane.offer(caller.identity(), 0, () -> seeder.onClientFetch(caller, fetch, untilMillis)));
        } else {
            host.network().reply(caller, new TransferMessage.Chunk(fetch.checkpoint(), fetch.offset(), new byte[0]));
        }
    }

    private void onDirect(Caller caller, ClientMessage.Direct call) {
        long instance = reached;
        directCallers.add(caller);
        if (position.standing() != Standing.VOTING
                || !toExecution(caller, call.payload().length, () -> execution.onDirect(caller, call, instance))) {
            host.network().reply(caller, new ReplyMessage.DirectReply(call.id(), null));
        }
    }

    void onClientClosed(Caller caller) {
        order(input -> input.onClientClosed(caller));
        if (directCallers.remove(caller)) {
            executionLane.post(() -> execution.onClientClosed(caller));
        }
    }

    private void advance() {
        ordering.onSynced(synced.get());
        ordering.advance();
        position = ordering.position();
        if (votingSince == Long.MAX_VALUE && position.standing() == Standing.VOTING) {
            votingSince = reached;
            confirmSelf();
        }
        leader = ordering.leader();
        views = ordering.views();
        evidence = ordering.evidence();
        roundTrips = ordering.roundTrips();
    }

    private void execute() throws IOException {
        Progress newest = progress;
        execution.onProgress(newest.decided(), newest.locked());
        execution.onAccepted(newest.accepted());
        boolean more = step();
        executed = new Executed(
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
                e.addSuppressed(new FirstAttempt());
            }
            throw e;
        }
    }

    private boolean toExecution(Caller caller, int bytes, Lane.Task task) {
        return shedUnless(executionLane.offer(caller.identity(), bytes, thenExecute(task)));
    }

    private Lane.Task thenExecute(Lane.Task task) {
        return () -> {
            task.run();
            execute.run();
        };
    }

    private boolean shedUnless(boolean queued) {
        if (!queued) {
            host.count(Event.SHED);
        }
        return queued;
    }

    @Override
    public void onProgress(long decided, @Nullable Batch locked, @Nullable Subject accepted) {
        reached = locked == null ? decided : decided + 1;
        Batch useful = execution.executesEarly() ? locked : null;
        Batch before = progress.locked();
        Subject promised = useful != null && execution.repliesTentatively() ? accepted : null;
        if (decided != progress.decided()
                || !Objects.equals(promised, progress.accepted())
                || (useful != null && (before == null || !before.digest().equals(useful.digest())))) {
            progress = new Progress(decided, useful, promised);
            execute.run();
        }
    }

    @Override
    public Executed executed() {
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
    public void onView(View view) {
        owner.onView(view);
    }

    @Override
    public void onRemoved(View view) {
        host.count(Event.REMOVED);
        owner.onRemoved(view);
    }

    @Override
    public void onStateNeeded(long decided) {
        shedUnless(executionLane.offer(host.self(), 0, thenExecute(() -> execution.onStateNeeded(decided))));
    }

    @Override
    public void onRead(Caller caller, ClientMessage.Read read, long instance) {
        toExecution(caller, read.encodedBytes(), () -> execution.onRead(caller, read, instance));
    }

    @Override
    public boolean route(SessionId session, Caller caller, int replier) {
        return routes.set(session, caller, replier);
    }

    @Override
    public void unroute(SessionId session, Caller caller) {
        routes.clear(session, caller);
    }

    @Override
    public void onRepliesMissed(Caller caller, SessionId session, long first, long last, boolean whole) {
        if (first <= last) {
            toExecution(caller, 0, () -> execution.repeat(caller, session, first, last, whole));
        }
    }

    @Override
    public void onLateRepliesMissed(Caller caller, SessionId session, boolean whole) {
        toExecution(caller, 0, () -> execution.repeatLate(caller, session, whole));
    }

    @Override
    public void onRestored(Ledger ledger) {
        orderingLane.post(() -> order(input -> input.onRestored(ledger)));
    }

    @Override
    public void onBackupWritten(Checkpoint description, Checkpoints.Draft draft) {
        seeder.onBackupWritten(description, draft);
    }

    @Override
    public void onCheckpointed() {
        archiveTick.run();
    }

    long answered() {
        return execution.answered();
    }

    boolean prepareStop() {
        return execution.prepareStop();
    }

    /** The lanes must have stopped. */
    void checkpointBeforeStop() throws IOException {
        execution.checkpointBeforeStop();
    }

    /** Closes the files of transfers. The lanes must have stopped. */
    void release() throws IOException {
        seeder.close();
        execution.close();
    }
}
