package io.quorate.node;

import io.quorate.Service;
import io.quorate.crypto.Digest;
import io.quorate.execution.recovery.TransferProvider;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.ordering.OrderingOutput;
import io.quorate.ordering.views.MemoryClusterIdAgreement;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A whole replica without its sockets, files and threads, which it gets from its {@link ReplicaHost} and its {@link ReplicaExecutors}.
 * Production and the simulator both run this class. A failure in any of its tasks stops the replica for good, and is
 * reported to the {@link Owner}.
 *
 * <p>Unless a method says otherwise, it must be called on the ordering thread.
 */
public final class ReplicaNode {
    public static final long TICK_MILLIS = 50;

    /** The code that runs the replica, and is told of what it must act on. Its methods must not wait. */
    public interface Owner {
        /** Called once, from any of the replica's threads, if the replica has to stop. */
        void onFailure(Throwable cause);

        /** A newer view lists this replica. The owner should store it, so that the next start begins from it. */
        default void onView(View view) {}

        /** The replica is not in this view, and is to stop for good. */
        default void onRemoved(View view) {}

        /**
         * The note for the replica's status while it votes and has nothing else to report. It is called from any
         * thread.
         */
        default String note() {
            return "";
        }
    }

    private final ReplicaHost host;
    private final int serviceVersion;
    private final String serviceClass;
    private final OrderingDriver.Parts parts;

    private final AtomicBoolean stopped = new AtomicBoolean();

    /** The clients that connected before ordering began. A cluster without storage must first agree on its id. */
    private final Set<ClientConnectionId> callers = new LinkedHashSet<>();

    private final Set<Integer> links = new TreeSet<>();
    private @Nullable MemoryClusterIdAgreement founding;
    private volatile @Nullable OrderingDriver driver;

    public ReplicaNode(
            ReplicaHost host, Service service, ReplicaExecutors executors, TransferProvider transfers, Owner owner) {
        this.host = host;
        this.serviceVersion = service.version();
        String name = service.getClass().getName();
        this.serviceClass = name.substring(0, Math.min(name.length(), StatusReport.SERVICE_CHARS));
        this.parts = new OrderingDriver.Parts(service, transfers, executors, owner, this::guard, stopped::get);
    }

    public void start() {
        guard(() -> {
            if (host.settings().memoryOnly()) {
                host.network()
                        .link(host.known().get().everyone().stream()
                                .filter(member -> member.id() != host.self())
                                .toList());
                founding = new MemoryClusterIdAgreement(host);
                beginIfFounded(founding);
            } else {
                begin(host.keys().genesis().id(), false);
            }
        });
    }

    private void beginIfFounded(MemoryClusterIdAgreement foundingState) {
        Digest clusterId = foundingState.clusterId();
        if (driver == null && clusterId != null) {
            begin(clusterId, foundingState.isFounder());
        }
    }

    private void begin(Digest clusterId, boolean founder) {
        OrderingDriver begun = new OrderingDriver(host, parts, clusterId, founder);
        driver = begun;
        begun.execution().start();
        begun.order(ordering -> {
            links.forEach(peer -> ordering.onPeerLink(peer, true));
            callers.forEach(ordering::onClientConnected);
        });
        callers.clear();
    }

    public void onTick() {
        guard(() -> {
            if (founding != null) {
                founding.onTick();
            }
            withDriver(OrderingDriver::onTick);
        });
    }

    public void onPeerMessage(int replica, Message message) {
        guard(() -> {
            if (founding != null && message instanceof PeerMessage.Founding foundingState) {
                founding.onMessage(replica, foundingState);
                beginIfFounded(founding);
            } else if (founding == null || founding.agreesWith(replica)) {
                withDriver(running -> running.onPeerMessage(replica, message));
            }
        });
    }

    /** Takes a message that came on an introduction, from a replica or client that may not be in the view. */
    public void onIntroduction(Message message, Consumer<Message> reply) {
        guard(() -> withDriver(running -> running.onIntroduction(message, reply)));
    }

    /** The chain of views as far as the log has got, once it has been read. For any thread. */
    public @Nullable ViewChain views() {
        OrderingDriver running = driver;
        return running == null ? null : running.views();
    }

    /**
     * Reports that the connection for ordering to a peer has come up or gone down. The connection for transfers is not
     * reported.
     */
    public void onPeerLink(int replica, boolean up) {
        guard(() -> {
            if (up) {
                links.add(replica);
            } else {
                links.remove(replica);
            }
            if (founding != null) {
                founding.onPeerLink(replica, up);
            }
            withDriver(running -> running.order(ordering -> ordering.onPeerLink(replica, up)));
        });
    }

    public void onClientConnected(ClientConnectionId caller) {
        guard(() -> {
            if (driver == null) {
                callers.add(caller);
            }
            withDriver(running -> running.order(ordering -> ordering.onClientConnected(caller)));
        });
    }

    /**
     * Does some of the work on a client's message before it is handed to the ordering thread. Any thread may call it.
     *
     * @return false if the message is forged, in which case no more work should be done ahead for this client
     */
    public boolean prepare(ClientConnectionId caller, Message message) {
        OrderingDriver running = driver;
        return running == null || running.prepare(caller, message);
    }

    public void onClientMessage(ClientConnectionId caller, Message message) {
        guard(() -> {
            OrderingDriver current = driver;
            if (current != null && !current.admits(caller, message)) {
                return;
            }
            if (message instanceof ClientMessage.AskStatus ask) {
                host.network().reply(caller, status(ask.id()));
            } else {
                withDriver(running -> running.onClientMessage(caller, message));
            }
        });
    }

    public void onClientClosed(ClientConnectionId caller) {
        guard(() -> {
            callers.remove(caller);
            withDriver(running -> running.onClientClosed(caller));
        });
    }

    public NodeGauges gauges() {
        OrderingDriver running = driver;
        return running == null ? NodeGauges.NONE : running.gauges();
    }

    /** For any thread. */
    public StatusReport status() {
        return status(0);
    }

    private StatusReport status(long id) {
        OrderingDriver running = driver;
        if (running == null) {
            return new StatusReport(
                    id,
                    ParticipationState.STARTING,
                    0,
                    0,
                    0,
                    0,
                    0,
                    serviceVersion,
                    "with log.mode=memory, it waits for all members",
                    List.of(),
                    false,
                    List.of());
        }
        OrderingOutput.ExecutionProgress executed = running.execution().executed();
        Position position = running.position();
        List<Checkpoint> checkpoints = host.storage().checkpoints().list();
        boolean starting = position.standing() == ParticipationState.STARTING;
        return new StatusReport(
                id,
                executed.recovering() && !starting ? ParticipationState.RECOVERING : position.standing(),
                position.view(),
                position.regency(),
                Math.max(position.decided(), executed.instance()),
                executed.instance(),
                checkpoints.isEmpty() ? 0 : checkpoints.get(0).instance(),
                serviceVersion,
                starting
                        ? "at its first start, it waits to hear from a quorum"
                        : position.standing() == ParticipationState.VOTING
                                        && !executed.recovering()
                                        && executed.note().isEmpty()
                                ? parts.owner().note()
                                : executed.note(),
                running.evidence(),
                running.execution().repliesTentatively(),
                running.roundTrips(),
                running.execution().condition(),
                serviceClass);
    }

    /**
     * Ends early execution for good, and returns whether an undecided batch still prevents a checkpoint before the
     * stop. Any thread may call it.
     */
    public boolean prepareStop() {
        OrderingDriver running = driver;
        return running != null && running.execution().prepareStop();
    }

    /**
     * Stops the replica: later tasks do nothing, and a snapshot or restore that is under way fails. Any thread may call
     * it.
     */
    public void stop() {
        stopped.set(true);
    }

    /** The last instance whose results this run has given out. The replica's threads must have stopped. */
    public long answered() {
        OrderingDriver running = driver;
        return running == null ? 0 : running.execution().answered();
    }

    /**
     * Takes a checkpoint if the next start would otherwise have a long replay. The replica's threads must have stopped.
     */
    public void checkpointBeforeStop() throws IOException {
        OrderingDriver running = driver;
        if (running != null) {
            running.execution().checkpointBeforeStop();
        }
    }

    /** Closes the files of a transfer that was under way. The replica's threads must have stopped. */
    public void release() throws IOException {
        OrderingDriver running = driver;
        if (running != null) {
            running.release();
        }
    }

    private void withDriver(Consumer<OrderingDriver> action) {
        OrderingDriver running = driver;
        if (running != null) {
            action.accept(running);
        }
    }

    private void guard(BoundedTaskQueue.Task task) {
        try {
            if (!stopped.get()) {
                task.run();
            }
        } catch (IOException | RuntimeException | Error e) {
            if (stopped.compareAndSet(false, true)) {
                parts.owner().onFailure(e);
            }
        }
    }
}
