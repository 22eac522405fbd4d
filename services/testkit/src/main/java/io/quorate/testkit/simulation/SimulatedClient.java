package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.WaitEndedException;
import io.quorate.chain.Operation;
import io.quorate.chain.ViewChain;
import io.quorate.client.Call;
import io.quorate.client.ClientNode;
import io.quorate.client.ClientSettings;
import io.quorate.client.Links;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;
import io.quorate.testkit.simulation.check.QueueChecker;
import io.quorate.testkit.simulation.world.Party;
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
public final class SimulatedClient implements Party, Links {
    /**
     * The longest wait for anything that must happen. It suffices for any healthy cluster, in which two faulty leaders
     * in a row may each use up two timeouts of 64 s.
     */
    static final long PATIENCE_MILLIS = 300_000;

    static final int IDENTITIES = 3;

    private static final int SEARCH_MILLIS = 1000;

    private record Audited(long instance, boolean kept) {}

    private final Stage stage;
    private final int address;
    private final SimulatedLane lane;
    private final Clock clock;
    private final ClientNode node;
    private final Set<Tracked> unfinished = new LinkedHashSet<>();
    private final Map<Long, Audited> audits = new HashMap<>();
    private final Map<Integer, BackupFetch> backups = new HashMap<>();
    private View view;
    private long searchMillis;
    private boolean running = true;
    private boolean leaving;
    private boolean flushQueued;

    SimulatedClient(Stage stage, int address) {
        this.stage = stage;
        this.address = address;
        int delayMicros = 20 << stage.world.random().nextInt(6);
        lane = new SimulatedLane(stage.world, Party.name(address), () -> delayMicros);
        clock = stage.newClock(() -> 0);
        // Start from any past view, as a client does whose credentials were issued long ago.
        view = stage.setup.logMode == Setup.LogMode.MEMORY
                ? stage.keys.genesis().view()
                : stage.world.pick(stage.views.all());
        node = new ClientNode(
                stage.keys.client(stage.identity(address), view),
                new ClientSettings(stage.setup.maxRequestBytes, stage.setup.sessionTimeoutMillis),
                clock,
                stage.world.random().split(),
                this);
    }

    /**
     * Returns the identity of the client with this index. Clients share identities, as processes with one certificate
     * do.
     */
    static String identity(int index) {
        return "user" + index % IDENTITIES;
    }

    /** Whether the failure tells the caller that its command was skipped on an administrator's order. */
    static boolean isSkipped(@Nullable QuorateException failure) {
        return failure != null && String.valueOf(failure.getMessage()).endsWith(" skipped");
    }

    public Attempt submit(Job job) {
        return submit(job, PATIENCE_MILLIS);
    }

    public Attempt submit(Job job, long timeoutMillis) {
        Attempt attempt = new Attempt();
        post(() -> {
            long number = stage.nextCall();
            byte[] payload = stage.payload(job, number);
            stage.calls.onCall(
                    number,
                    address,
                    stage.identity(address),
                    Job.checksum(payload),
                    job.operation() == Operation.COMMAND);
            stage.world.trace().detail(address, () -> "call " + number + " is " + job);
            Tracked call = new Tracked(number, job, payload, clock.monotonicMillis() + timeoutMillis, attempt);
            call.waitIfParked(HashService.LONGEST_PARKED_MILLIS + stage.setup.extraParkedMillis);
            unfinished.add(call);
            node.submit(call);
        });
        return attempt;
    }

    /**
     * Makes a direct call to one replica. The answer may be stale, but that of a correct replica must be what the
     * service returned for this call.
     */
    void callDirectly(int replica, Job job, long timeoutMillis) {
        long number = stage.nextCall();
        Call call = new Call(Operation.QUERY, job.payload(number), clock.monotonicMillis() + timeoutMillis) {
            @Override
            protected void succeed(byte[] result) {
                long state =
                        result.length < Long.BYTES ? 0 : ByteBuffer.wrap(result).getLong();
                if (!stage.traitors.contains(replica)
                        && !Arrays.equals(result, HashService.result(number, state, job.replyBytes()))) {
                    stage.world.fail("Direct call " + number + " got a result that the service never gave it");
                }
            }

            @Override
            protected void fail(QuorateException failure) {
                stage.world.trace().detail(address, () -> "direct call " + number + " fails: " + failure);
            }
        };
        call.directTo(replica);
        submit(call);
    }

    /** Submits a call, and lets simulated time pass until it has finished. */
    public Attempt call(Job job) {
        Attempt attempt = submit(job);
        stage.world.schedule().runUntil(attempt::isDone, 2 * PATIENCE_MILLIS);
        return attempt;
    }

    /** Repeats a call, with a pause after each result, until the returned caller is stopped. */
    public Load keepCalling(Job job, int pauseMillis) {
        return new Load(stage.world.schedule(), () -> submit(job), pauseMillis);
    }

    /** Ends the session, fails what is unfinished, and exits. */
    public void close() {
        leaving = true;
        lane.execute(() -> {
            node.close();
            if (!unfinished.isEmpty()) {
                stage.world.fail(
                        "Call " + unfinished.iterator().next().number + " was left hanging by a closed client");
            }
            kill();
        });
    }

    /** Ends the process without telling the replicas, which leaves its session to expire. */
    public void kill() {
        stage.world.trace().note(Party.name(address), "exits");
        leaving = true;
        running = false;
        lane.end();
        stage.wires.onStop(this, 2000);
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
        stage.wires.send(address, replica, message);
    }

    @Override
    public void follow(View next) {
        stage.views.onBelieved(Party.name(address), next);
        view = next;
        stage.wires.review(this);
    }

    @Override
    public boolean accepts(Party other) {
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
                && !stage.traitors.contains(peer)) {
            Audited audit = requireNonNull(audits.get(report.id()));
            stage.checkpoints.onAudit(peer, audit.instance(), report.state());
            if (audit.kept()) {
                BackupFetch fetch =
                        new BackupFetch(stage, address, peer, audit.instance(), report.state(), report.bytes());
                stage.newestBackups.put(peer, report.state());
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
    void submit(Call call) {
        post(() -> node.submit(call));
    }

    void start() {
        stage.wires.onStart(this);
        stage.repeat(lane, ClientNode.TICK_MILLIS, this::onTick);
    }

    boolean isLeaving() {
        return leaving;
    }

    void inspectQueues() {
        QueueChecker.overflow(Party.name(address), node).ifPresent(stage.world::fail);
    }

    boolean isIdle() {
        return unfinished.isEmpty();
    }

    private void onTick() {
        long now = clock.monotonicMillis();
        node.onTick();
        if (node.isLost() && stage.world.schedule().millis() >= searchMillis) {
            searchMillis = stage.world.schedule().millis() + SEARCH_MILLIS;
            lookUp();
        }
        node.flush();
        for (Tracked call : unfinished) {
            // A parked call may take its parking time longer, and the replicas get a second to confirm that its wait
            // has ended.
            long waitMillis = stage.histories.wasParked(call.number)
                    ? HashService.LONGEST_PARKED_MILLIS + stage.setup.extraParkedMillis + 1000 + ClientNode.TICK_MILLIS
                    : 0;
            if (now > call.deadlineMillis + waitMillis + 2 * ClientNode.TICK_MILLIS) {
                stage.world.fail("Call " + call.number + " hangs past its deadline");
            }
        }
    }

    /**
     * Simulates the search of a client that has lost track of the members. It asks a random machine for newer views,
     * page after page, until it learns no more.
     */
    private void lookUp() {
        SimulatedReplica route = requireNonNull(stage.machines.get(stage.world.pick(stage.ids())));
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
    private final class Tracked extends Call {
        private final long number;
        private final Job job;
        private final long deadlineMillis;
        private final Attempt attempt;
        private boolean cancelled;

        Tracked(long number, Job job, byte[] payload, long deadlineMillis, Attempt attempt) {
            super(job.operation(), payload, deadlineMillis);
            this.number = number;
            this.job = job;
            this.deadlineMillis = deadlineMillis;
            this.attempt = attempt;
        }

        /**
         * Decides at each tick whether to cancel a parked call. Calls to a service under test are always cancelled in
         * the end, because it may never answer them.
         */
        @Override
        protected boolean isCancelled() {
            cancelled = stage.histories.wasParked(number)
                    && stage.world.chance(stage.setup.guest == null ? stage.setup.cancelling : 0.02);
            return cancelled;
        }

        @Override
        protected void succeed(byte[] result) {
            if (job.operation() == Operation.COMMAND) {
                stage.promises.onAcknowledged(number);
            }
            long first =
                    result.length < Long.BYTES ? 0 : ByteBuffer.wrap(result).getLong();
            if (!job.isForService()) {
                stage.calls.onRan(number);
                audits.put(number, new Audited(first, job.operation() == Operation.CHECKPOINT));

                view.ids().forEach(id -> stage.wires.send(address, id, new ClientMessage.AskAudit(number, first)));
            } else if (job.ending().returns()
                    && Arrays.equals(result, HashService.result(number, first, job.replyBytes()))) {
                stage.calls.onResult(number, first);
            } else {
                stage.world.fail("Call " + number + " got a result that the service never gave it");
            }
            finish(null);
        }

        @Override
        protected void fail(QuorateException failure) {
            if (cancelled) {
                stage.calls.onRan(number);
                finish(null);
                return;
            }
            if (failure instanceof ServiceException && job.ending() == Job.Ending.FAILS) {
                stage.calls.onResult(number, Long.parseLong(requireNonNull(failure.getMessage())));
            } else if (failure instanceof ServiceException && job.ending() == Job.Ending.THROWS) {
                stage.calls.onRan(number);
            } else if (job.ending() == Job.Ending.POISONS && isSkipped(failure)) {
                stage.calls.onFailure(number, false);
            } else if (isExplained(failure)) {
                stage.calls.onFailure(number, failure.mayHaveRun());
            } else {
                stage.world.fail("Call " + number + " failed for no reason: " + failure);
            }
            finish(failure);
        }

        private boolean isExplained(QuorateException failure) {
            return (failure instanceof SessionExpiredException && stage.events.containsKey(Event.SESSION_EXPIRED))
                    || (failure instanceof UnavailableException
                            && (leaving || clock.monotonicMillis() >= deadlineMillis))
                    || (failure instanceof WaitEndedException && stage.histories.wasLeftUnanswered(number))
                    || (failure instanceof RefusedException && leaving)
                    || (failure instanceof DeniedException && job.ending() == Job.Ending.DENIES);
        }

        private void finish(@Nullable QuorateException failure) {
            unfinished.remove(this);
            stage.world
                    .trace()
                    .detail(address, () -> "call " + number + (failure == null ? " succeeds" : " fails: " + failure));
            attempt.finish(failure);
        }
    }
}
