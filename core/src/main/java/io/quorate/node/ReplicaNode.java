package io.quorate.node;

import io.quorate.Service;
import io.quorate.chain.ViewChain;
import io.quorate.crypto.Digest;
import io.quorate.execution.TransferProvider;
import io.quorate.host.Caller;
import io.quorate.host.Host;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.message.Standing;
import io.quorate.ordering.Founding;
import io.quorate.ordering.Outlet;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A replica's logic. Unless a method says otherwise, it is called on the ordering lane. */
public final class ReplicaNode {
    public static final long TICK_MILLIS = 50;

    /** Whoever runs the replica. Its methods must not wait. */
    public interface Owner {
        /** Called once, from any lane, if the replica has to stop. */
        void onFailure(Throwable cause);

        /** The replica is to start from this view next time. */
        default void onView(View view) {}

        /** The replica is not in this view, and is to stop for good. */
        default void onRemoved(View view) {}

        /** What the replica's status is to say while it votes, and has nothing else to report. For any thread. */
        default String note() {
            return "";
        }
    }

    private final Host host;
    private final int serviceVersion;
    private final String serviceClass;
    private final Pipeline.Parts parts;

    private final AtomicBoolean stopped = new AtomicBoolean();

    /** Those who came before the pipeline, which without storage must wait for the cluster to be founded. */
    private final Set<Caller> callers = new LinkedHashSet<>();

    private final Set<Integer> links = new TreeSet<>();
    private @Nullable Founding founding;
    private volatile @Nullable Pipeline pipeline;

    public ReplicaNode(Host host, Service service, Lanes lanes, TransferProvider transfers, Owner owner) {
        this.host = host;
        this.serviceVersion = service.version();
        String name = service.getClass().getName();
        this.serviceClass = name.substring(0, Math.min(name.length(), StatusReport.SERVICE_CHARS));
        this.parts = new Pipeline.Parts(service, transfers, lanes, owner, this::guard, stopped::get);
    }

    public void start() {
        guard(() -> {
            if (host.settings().memoryOnly()) {
                host.network()
                        .link(host.known().get().everyone().stream()
                                .filter(member -> member.id() != host.self())
                                .toList());
                founding = new Founding(host);
                beginIfFounded(founding);
            } else {
                begin(host.keys().genesis().id(), false);
            }
        });
    }

    private void beginIfFounded(Founding life) {
        Digest clusterId = life.clusterId();
        if (pipeline == null && clusterId != null) {
            begin(clusterId, life.isFounder());
        }
    }

    private void begin(Digest clusterId, boolean founder) {
        Pipeline begun = new Pipeline(host, parts, clusterId, founder);
        pipeline = begun;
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
            withPipeline(Pipeline::onTick);
        });
    }

    public void onPeerMessage(int replica, Message message) {
        guard(() -> {
            if (founding != null && message instanceof PeerMessage.Founding life) {
                founding.onMessage(replica, life);
                beginIfFounded(founding);
            } else if (founding == null || founding.agreesWith(replica)) {
                withPipeline(running -> running.onPeerMessage(replica, message));
            }
        });
    }

    /** Takes a message that came on an introduction, from a replica or client that may not be in the view. */
    public void onIntroduction(Message message, Consumer<Message> reply) {
        guard(() -> withPipeline(running -> running.onIntroduction(message, reply)));
    }

    /** The chain of views as far as the log has got, once it has been read. For any thread. */
    public @Nullable ViewChain views() {
        Pipeline running = pipeline;
        return running == null ? null : running.views();
    }

    /** Reports on the connection that orders, not the one for bulk. */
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
            withPipeline(running -> running.order(ordering -> ordering.onPeerLink(replica, up)));
        });
    }

    public void onClientConnected(Caller caller) {
        guard(() -> {
            if (pipeline == null) {
                callers.add(caller);
            }
            withPipeline(running -> running.order(ordering -> ordering.onClientConnected(caller)));
        });
    }

    /**
     * For any thread. Takes work on a client's message off the ordering lane, before it is handed over.
     *
     * @return false if the client has wasted that work, and is to get no more
     */
    public boolean prepare(Caller caller, Message message) {
        Pipeline running = pipeline;
        return running == null || running.prepare(caller, message);
    }

    public void onClientMessage(Caller caller, Message message) {
        guard(() -> {
            Pipeline current = pipeline;
            if (current != null && !current.admits(caller, message)) {
                return;
            }
            if (message instanceof ClientMessage.AskStatus ask) {
                host.network().reply(caller, status(ask.id()));
            } else {
                withPipeline(running -> running.onClientMessage(caller, message));
            }
        });
    }

    public void onClientClosed(Caller caller) {
        guard(() -> {
            callers.remove(caller);
            withPipeline(running -> running.onClientClosed(caller));
        });
    }

    public Vitals vitals() {
        Pipeline running = pipeline;
        return running == null ? Vitals.NONE : running.vitals();
    }

    /** For any thread. */
    public StatusReport status() {
        return status(0);
    }

    private StatusReport status(long id) {
        Pipeline running = pipeline;
        if (running == null) {
            return new StatusReport(
                    id,
                    Standing.STARTING,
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
        Outlet.Executed executed = running.execution().executed();
        Position position = running.position();
        List<Checkpoint> checkpoints = host.storage().checkpoints().list();
        boolean starting = position.standing() == Standing.STARTING;
        return new StatusReport(
                id,
                executed.recovering() && !starting ? Standing.RECOVERING : position.standing(),
                position.view(),
                position.regency(),
                Math.max(position.decided(), executed.instance()),
                executed.instance(),
                checkpoints.isEmpty() ? 0 : checkpoints.get(0).instance(),
                serviceVersion,
                starting
                        ? "at its first start, it waits to hear from a quorum"
                        : position.standing() == Standing.VOTING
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

    /** For any thread. Ends early execution for good, and returns whether an undecided batch still prevents a stop's checkpoint. */
    public boolean prepareStop() {
        Pipeline running = pipeline;
        return running != null && running.execution().prepareStop();
    }

    /** For any thread. Later tasks do nothing, and a snapshot or restore under way fails. */
    public void stop() {
        stopped.set(true);
    }

    /** The last instance whose results this run has given out. For any thread, once the lanes have stopped. */
    public long answered() {
        Pipeline running = pipeline;
        return running == null ? 0 : running.execution().answered();
    }

    /** Takes a checkpoint if the next start would otherwise have a long replay. For any thread, once the lanes have stopped. */
    public void checkpointBeforeStop() throws IOException {
        Pipeline running = pipeline;
        if (running != null) {
            running.execution().checkpointBeforeStop();
        }
    }

    /** Closes the files of a transfer that was under way. For any thread, once the lanes have stopped. */
    public void release() throws IOException {
        Pipeline running = pipeline;
        if (running != null) {
            running.release();
        }
    }

    private void withPipeline(Consumer<Pipeline> action) {
        Pipeline running = pipeline;
        if (running != null) {
            action.accept(running);
        }
    }

    private void guard(Lane.Task task) {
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
