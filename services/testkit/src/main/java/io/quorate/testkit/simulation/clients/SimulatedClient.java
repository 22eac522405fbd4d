package io.quorate.testkit.simulation.clients;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.client.ClientCall;
import io.quorate.client.ClientLinks;
import io.quorate.client.ClientNode;
import io.quorate.client.ClientSettings;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.testkit.simulation.check.QueueChecker;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.SimulatedLane;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A correct client's process: a production {@link ClientNode} on one simulated thread. It reports every call and result
 * to the checkers. It also fails the run itself if a call gets a result that the service never gave, fails without a
 * cause, or hangs past its deadline.
 */
public final class SimulatedClient implements NetworkParty, ClientLinks {
    /**
     * The longest wait for anything that must happen. It suffices for any healthy cluster, in which two faulty leaders
     * in a row may each use up two timeouts of 64 s.
     */
    public static final long PATIENCE_MILLIS = 300_000;

    public static final int IDENTITIES = 3;

    private static final int SEARCH_MILLIS = 1000;

    private record Audited(long instance, boolean kept) {}

    private final SimulationContext context;
    private final int address;
    private final SimulatedLane lane;
    private final ReplicaClock clock;
    private final ClientNode node;
    private final Set<Tracked> unfinished = new LinkedHashSet<>();
    private final Map<Long, Audited> audits = new HashMap<>();
    private final Map<Integer, SimulatedBackupFetch> backups = new HashMap<>();
    private View view;
    private long searchMillis;
    private boolean running = true;
    private boolean leaving;
    private boolean flushQueued;

    public SimulatedClient(SimulationContext context, int address) {
        this.context = context;
        this.address = address;
        int delayMicros = 20 << context.world.random().nextInt(6);
        lane = new SimulatedLane(context.world, NetworkParty.name(address), () -> delayMicros);
        clock = context.newClock(() -> 0);
        // Start from any past view, as a client does whose credentials were issued long ago.
        view = context.setup.logMode == SimulationSetup.LogMode.MEMORY
                ? context.keys.genesis().view()
                : context.world.pick(context.views.all());
        node = new ClientNode(
                context.keys.client(context.identity(address), view),
                new ClientSettings(context.setup.maxRequestBytes, context.setup.sessionTimeoutMillis),
                clock,
                context.world.random().split(),
                this);
    }

    /**
     * Returns the identity of the client with this index. Clients share identities, as processes with one certificate
     * do.
     */
    public static String identity(int index) {
        return "user" + index % IDENTITIES;
    }

    /** Whether the failure tells the caller that its command was skipped on an administrator's order. */
    public static boolean isSkipped(@Nullable QuorateException failure) {
        return failure != null && String.valueOf(failure.getMessage()).endsWith(" skipped");
    }

    public CallOutcome submit(CallSpec spec) {
        return submit(spec, PATIENCE_MILLIS);
    }

    public CallOutcome submit(CallSpec spec, long timeoutMillis) {
        CallOutcome outcome = new CallOutcome();
        post(() -> {
            long number = context.nextCall();
            byte[] payload = context.payload(spec, number);
            context.calls.onCall(
                    number,
                    address,
                    context.identity(address),
                    CallSpec.checksum(payload),
                    spec.operation() == RequestKind.COMMAND);
            context.world.trace().detail(address, () -> "call " + number + " is " + spec);
            Tracked call = new Tracked(number, spec, payload, clock.monotonicMillis() + timeoutMillis, outcome);
            call.waitIfParked(HashService.LONGEST_PARKED_MILLIS + context.setup.extraParkedMillis);
            unfinished.add(call);
            node.submit(call);
        });
        return outcome;
    }

    /**
     * Makes a direct call to one replica. The answer may be stale, but that of a correct replica must be what the
     * service returned for this call.
     */
    public void callDirectly(int replica, CallSpec spec, long timeoutMillis) {
        long number = context.nextCall();
        ClientCall call =
                new ClientCall(RequestKind.QUERY, spec.payload(number), clock.monotonicMillis() + timeoutMillis) {
                    @Override
                    protected void succeed(byte[] result) {
                        long state = result.length < Long.BYTES
                                ? 0
                                : ByteBuffer.wrap(result).getLong();
                        if (!context.orderingLiars.contains(replica)
                                && !Arrays.equals(result, HashService.result(number, state, spec.replyBytes()))) {
                            context.world.fail(
                                    "Direct call " + number + " got a result that the service never gave it");
                        }
                    }

                    @Override
                    protected void fail(QuorateException failure) {
                        context.world.trace().detail(address, () -> "direct call " + number + " fails: " + failure);
                    }
                };
        call.directTo(replica);
        submit(call);
    }

    /** Submits a call, and lets simulated time pass until it has finished. */
    public CallOutcome call(CallSpec spec) {
        CallOutcome outcome = submit(spec);
        context.world.schedule().runUntil(outcome::isDone, 2 * PATIENCE_MILLIS);
        return outcome;
    }

    /** Repeats a call, with a pause after each result, until the returned caller is stopped. */
    public RepeatingCaller keepCalling(CallSpec spec, int pauseMillis) {
        return new RepeatingCaller(context.world.schedule(), () -> submit(spec), pauseMillis);
    }

    /** Ends the session, fails what is unfinished, and exits. */
    public void close() {
        leaving = true;
        lane.execute(() -> {
            node.close();
            if (!unfinished.isEmpty()) {
                context.world.fail(
                        "Call " + unfinished.iterator().next().number + " was left hanging by a closed client");
            }
            kill();
        });
    }

    /** Ends the process without telling the replicas, which leaves its session to expire. */
    public void kill() {
        context.world.trace().note(NetworkParty.name(address), "exits");
        leaving = true;
        running = false;
        lane.end();
        context.network.onStop(this, 2000);
    }

    @Override
    public int address() {
        return address;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public void send(int replica, Message message) {
        context.network.send(address, replica, message);
    }

    @Override
    public void follow(View next) {
        context.views.onBelieved(NetworkParty.name(address), next);
        view = next;
        context.network.review(this);
    }

    @Override
    public boolean accepts(NetworkParty other) {
        return other instanceof SimulatedReplica replica && view.lists(replica.entry());
    }

    @Override
    public void onLink(int peer, long connection, boolean up) {
        post(() -> node.onLink(peer, up));
    }

    @Override
    public void onMessage(int peer, long connection, Message message) {
        if (message instanceof ReplyMessage.AuditReport report
                && report.state() != null
                && !context.orderingLiars.contains(peer)) {
            Audited audit = requireNonNull(audits.get(report.id()));
            context.checkpoints.onAudit(peer, audit.instance(), report.state());
            if (audit.kept()) {
                SimulatedBackupFetch fetch = new SimulatedBackupFetch(
                        context, address, peer, audit.instance(), report.state(), report.bytes());
                context.newestBackups.put(peer, report.state());
                backups.put(peer, fetch);
                fetch.askNext();
            }
        }
        if (message instanceof TransferMessage.Chunk chunk && backups.containsKey(peer)) {
            requireNonNull(backups.get(peer)).onChunk(chunk);
        }
        post(() -> node.onMessage(peer, message));
    }

    /** Submits a call that the checkers do not hear of. */
    void submit(ClientCall call) {
        post(() -> node.submit(call));
    }

    public void start() {
        context.network.onStart(this);
        context.repeat(lane, ClientNode.TICK_MILLIS, this::onTick);
    }

    public boolean isLeaving() {
        return leaving;
    }

    public void inspectQueues() {
        QueueChecker.overflow(NetworkParty.name(address), node).ifPresent(context.world::fail);
    }

    public boolean isIdle() {
        return unfinished.isEmpty();
    }

    private void onTick() {
        long now = clock.monotonicMillis();
        node.onTick();
        if (node.isLost() && context.world.schedule().millis() >= searchMillis) {
            searchMillis = context.world.schedule().millis() + SEARCH_MILLIS;
            lookUp();
        }
        node.flush();
        for (Tracked call : unfinished) {
            // A parked call may take its parking time longer, and the replicas get a second to confirm that its wait
            // has ended.
            long waitMillis = context.stateTree.wasParked(call.number)
                    ? HashService.LONGEST_PARKED_MILLIS
                            + context.setup.extraParkedMillis
                            + 1000
                            + ClientNode.TICK_MILLIS
                    : 0;
            if (now > call.deadlineMillis + waitMillis + 2 * ClientNode.TICK_MILLIS) {
                context.world.fail("Call " + call.number + " hangs past its deadline");
            }
        }
    }

    /**
     * Simulates the search of a client that has lost track of the members. It asks a random machine for newer views,
     * page after page, until it learns no more.
     */
    private void lookUp() {
        SimulatedReplica route = requireNonNull(context.machines.get(context.world.pick(context.ids())));
        ViewChain views = route.isRunning() ? route.running().views() : null;
        for (long asked = -1; views != null && view.number() > asked; ) {
            asked = view.number();
            node.onViews(views.after(asked));
        }
    }

    /** Queues a task for the client's thread. As in production, one flush follows each burst of tasks. */
    private void post(Runnable task) {
        lane.execute(() -> {
            task.run();
            if (!flushQueued) {
                flushQueued = true;
                lane.execute(() -> {
                    flushQueued = false;
                    node.flush();
                });
            }
        });
    }

    /** A call whose start and end are reported to the checkers. */
    private final class Tracked extends ClientCall {
        private final long number;
        private final CallSpec spec;
        private final long deadlineMillis;
        private final CallOutcome outcome;
        private boolean cancelled;

        Tracked(long number, CallSpec spec, byte[] payload, long deadlineMillis, CallOutcome outcome) {
            super(spec.operation(), payload, deadlineMillis);
            this.number = number;
            this.spec = spec;
            this.deadlineMillis = deadlineMillis;
            this.outcome = outcome;
        }

        /**
         * Decides at each tick whether to cancel a parked call. Calls to a service under test are always cancelled in
         * the end, because it may never answer them.
         */
        @Override
        protected boolean isCancelled() {
            cancelled = context.stateTree.wasParked(number)
                    && context.world.chance(context.setup.tested == null ? context.setup.cancelling : 0.02);
            return cancelled;
        }

        @Override
        protected void succeed(byte[] result) {
            if (spec.operation() == RequestKind.COMMAND) {
                context.promises.onAcknowledged(number);
            }
            long first =
                    result.length < Long.BYTES ? 0 : ByteBuffer.wrap(result).getLong();
            if (!spec.isForService()) {
                context.calls.onRan(number);
                audits.put(number, new Audited(first, spec.operation() == RequestKind.CHECKPOINT));

                view.ids().forEach(id -> context.network.send(address, id, new ClientMessage.AskAudit(number, first)));
            } else if (spec.ending().returns()
                    && Arrays.equals(result, HashService.result(number, first, spec.replyBytes()))) {
                context.calls.onResult(number, first);
            } else {
                context.world.fail("Call " + number + " got a result that the service never gave it");
            }
            finish(null);
        }

        @Override
        protected void fail(QuorateException failure) {
            if (cancelled) {
                context.calls.onRan(number);
                finish(null);
                return;
            }
            if (failure instanceof ServiceException && spec.ending() == CallSpec.Ending.FAILS) {
                context.calls.onResult(number, Long.parseLong(requireNonNull(failure.getMessage())));
            } else if (failure instanceof ServiceException && spec.ending() == CallSpec.Ending.THROWS) {
                context.calls.onRan(number);
            } else if (spec.ending() == CallSpec.Ending.POISONS && isSkipped(failure)) {
                context.calls.onFailure(number, false);
            } else if (isExplained(failure)) {
                context.calls.onFailure(number, failure.mayHaveRun());
            } else {
                context.world.fail("Call " + number + " failed for no reason: " + failure);
            }
            finish(failure);
        }

        private boolean isExplained(QuorateException failure) {
            return (failure instanceof SessionExpiredException
                            && context.events.containsKey(CountedEvent.SESSION_EXPIRED))
                    || (failure instanceof UnavailableException
                            && (leaving || clock.monotonicMillis() >= deadlineMillis))
                    || (failure instanceof WaitEndedException && context.stateTree.wasLeftUnanswered(number))
                    || (failure instanceof RefusedException && leaving)
                    || (failure instanceof DeniedException && spec.ending() == CallSpec.Ending.DENIES);
        }

        private void finish(@Nullable QuorateException failure) {
            unfinished.remove(this);
            context.world
                    .trace()
                    .detail(address, () -> "call " + number + (failure == null ? " succeeds" : " fails: " + failure));
            outcome.finish(failure);
        }
    }
}
