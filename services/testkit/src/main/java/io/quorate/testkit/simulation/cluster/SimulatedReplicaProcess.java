package io.quorate.testkit.simulation.cluster;

import io.quorate.durability.transfer.CollaborativeTransfer;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaNetwork;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.node.ReplicaExecutors;
import io.quorate.node.ReplicaNode;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.testkit.simulation.check.QueueChecker;
import io.quorate.testkit.simulation.service.CostChargingService;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.service.ServiceUnderTest;
import io.quorate.testkit.simulation.service.TestedServiceCopy;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a replica's process, from its start until it stops. It wires a production {@link ReplicaNode} to simulated
 * threads, transport and storage, and reports what the node sends to the checkers. Once the process has ended it sends
 * nothing more, even if a task of it is still on the stack.
 */
public final class SimulatedReplicaProcess implements ReplicaNetwork, ReplicaNode.Owner {
    /**
     * The longest delay between the tasks of a busy thread, in runs that measure throughput. A real thread may be slow
     * to wake, but then runs queued tasks back to back. A delay of milliseconds before each task would give messages a
     * cost that they do not really have.
     */
    private static final int BUSY_DELAY_MICROS = 160;

    /** Unwinds a service call that was waiting when its process died. */
    private static final class Killed extends Error {}

    private final SimulationContext context;
    private final SimulatedReplica machine;
    private final List<SimulatedLane> lanes = new ArrayList<>();
    private final SimulatedLane ordering;
    public final SimulatedTransport transport;
    public final HashService service;
    final CheckedStorage storage;
    private final ReplicaNode node;
    private List<Member> peers = List.of();
    private long tickMillis;
    private boolean dead;

    /**
     * Builds the node, and does not start it.
     *
     * @param writer the simulated thread on which the storage writes
     */
    SimulatedReplicaProcess(
            SimulationContext context, SimulatedReplica machine, CheckedStorage storage, SimulatedLane writer) {
        this.context = context;
        this.machine = machine;
        this.storage = storage;
        SimulatedWorld world = context.world;
        lanes.add(writer);
        ordering = newLane(20 << world.random().nextInt(4));
        ServiceUnderTest tested = context.setup.tested;
        service = new HashService(
                context.setup.serviceOptions(),
                context.stateTree,
                world.schedule(),
                tested == null ? null : new TestedServiceCopy(tested, context.copies),
                this::take,
                this::snapshotMillis);
        ReplicaHost host = new ReplicaHost(
                machine.keys(),
                new KnownView(machine.remembered()),
                context.setup.settings(machine.heapMebibytes()).skipping(context.skipped),
                context.newClock(machine::clockError),
                world.random().split(),
                this,
                storage,
                machine::count);
        ReplicaExecutors nodeLanes = new ReplicaExecutors(
                ordering,
                newLane(20 << world.random().nextInt(8)),
                newLane(100 << world.random().nextInt(8)));
        node = new ReplicaNode(
                host, new CostChargingService(service, world), nodeLanes, new CollaborativeTransfer(), this);
        transport = new SimulatedTransport(
                context, host, node, ordering, context.setup.readsClientsApart ? newLane(20) : ordering);
    }

    void start() {
        ordering.execute(node::start);
        context.repeat(ordering, ReplicaNode.TICK_MILLIS, () -> {
            tickMillis = context.world.schedule().millis();
            node.onTick();
        });
    }

    long millisUntilTick() {
        return tickMillis + ReplicaNode.TICK_MILLIS - context.world.schedule().millis();
    }

    void end() {
        dead = true;
        lanes.forEach(SimulatedLane::end);
    }

    ReplyMessage.StatusReport status() {
        return node.status();
    }

    public void inspectQueues() {
        // Replicated pools are sized by the agreed heap, which may be larger than this replica's own.
        long mostBytes = (long) Collections.max(context.setup.heapMebibytes) * ProtocolLimits.MIB / 2;
        QueueChecker.overflow(NetworkParty.name(machine.address()), node, mostBytes)
                .ifPresent(context.world::fail);
    }

    /**
     * Returns the simulated threads: those of the log, ordering, execution and checkpoints, and perhaps one that reads
     * from clients.
     */
    public List<SimulatedLane> lanes() {
        return lanes;
    }

    @Override
    public void send(int replica, Message message) {
        if (!dead) {
            context.onSend(machine.address(), message);
            machine.send(replica, message);
        }
    }

    boolean accepts(Member other) {
        return peers.stream().anyMatch(peer -> peer.id() == other.id() && peer.hasKeysOf(other));
    }

    public @Nullable ViewChain views() {
        return node.views();
    }

    void onIntroduction(int sender, Message message) {
        ordering.execute(() -> node.onIntroduction(message, answer -> introduce(sender, answer)));
    }

    @Override
    public void link(List<Member> wanted) {
        peers = wanted;
        transport.expectPeers(wanted.size());
        if (!dead && machine.equals(context.machines.get(machine.address()))) {
            context.network.review(machine);
        }
    }

    @Override
    public void introduce(int replica, Message message) {
        if (!dead) {
            context.network.introduce(machine.address(), replica, message);
        }
    }

    @Override
    public void onView(View view) {
        machine.onView(view);
    }

    @Override
    public void onRemoved(View view) {
        machine.onRemoved(view);
    }

    @Override
    public void broadcast(PeerMessage message) {
        if (!dead) {
            context.onSend(machine.address(), message);
            peers.forEach(peer -> machine.send(peer.id(), message));
        }
    }

    @Override
    public void reply(ClientConnectionId caller, Message message) {
        Integer client = transport.addressOf(caller);
        if (!dead && client != null) {
            context.onSend(machine.address(), message);
            context.replyObservers.forEach(replyObserver -> replyObserver.onSend(machine.address(), client, message));
            machine.send(client, message);
        }
    }

    @Override
    public void pause(int replica, long millis) {
        transport.pause(replica, millis);
    }

    @Override
    public void pause(ClientConnectionId caller, long millis) {
        transport.pause(caller, millis);
    }

    @Override
    public void onFailure(Throwable cause) {
        if (!dead) {
            machine.onFailure(cause);
        }
    }

    private int snapshotMillis() {
        return context.world.backgroundFaults().stalls() > 0 && context.world.chance(0.1)
                ? context.world.spread(500)
                : 0;
    }

    /** Makes the service's current call take this much simulated time. */
    private void take(int millis) {
        if (context.setup.measured) {
            // Charge the time as work. Waits nest on one stack, so waiting here would add up the times of different
            // replicas.
            context.world.schedule().spend(1000L * millis);
        } else if (millis > 0) {
            // Waits nest on one stack, with the test's script at the bottom. So a dead process must end its wait at
            // once, or it would block all those beneath it.
            context.world.schedule().runUntil(() -> dead, millis);
            if (dead) {
                throw new Killed();
            }
        }
    }

    private SimulatedLane newLane(int longestDelayMicros) {
        SimulatedLane lane =
                new SimulatedLane(context.world, NetworkParty.name(machine.address()), () -> longestDelayMicros);
        if (context.setup.measured) {
            lane.limitDelayWhileBusy(BUSY_DELAY_MICROS);
        }
        lanes.add(lane);
        return lane;
    }
}
