package io.quorate.testkit.simulation;

import io.quorate.chain.Limits;
import io.quorate.chain.ViewChain;
import io.quorate.durability.transfer.CollaborativeTransfer;
import io.quorate.host.Caller;
import io.quorate.host.Host;
import io.quorate.host.Network;
import io.quorate.membership.KnownView;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.node.Lanes;
import io.quorate.node.ReplicaNode;
import io.quorate.testkit.simulation.check.QueueChecker;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One run of a replica's process, from its start until it stops. It wires a production {@link ReplicaNode} to simulated
 * threads, transport and storage, and reports what the node sends to the checkers. Once the process has ended it sends
 * nothing more, even if a task of it is still on the stack.
 */
final class ReplicaProcess implements Network, ReplicaNode.Owner {
    /**
     * The longest delay between the tasks of a busy thread, in runs that measure throughput. A real thread may be slow
     * to wake, but then runs queued tasks back to back. A delay of milliseconds before each task would give messages a
     * cost that they do not really have.
     */
    private static final int BUSY_DELAY_MICROS = 160;

    /** Unwinds a service call that was waiting when its process died. */
    private static final class Killed extends Error {}

    private final Stage stage;
    private final SimulatedReplica machine;
    private final List<SimulatedLane> lanes = new ArrayList<>();
    private final SimulatedLane ordering;
    final SimulatedTransport transport;
    final HashService service;
    final WatchedStorage storage;
    private final ReplicaNode node;
    private List<Member> peers = List.of();
    private long tickMillis;
    private boolean dead;

    /**
     * Builds the node, and does not start it.
     *
     * @param writer the simulated thread on which the storage writes
     */
    ReplicaProcess(Stage stage, SimulatedReplica machine, WatchedStorage storage, SimulatedLane writer) {
        this.stage = stage;
        this.machine = machine;
        this.storage = storage;
        World world = stage.world;
        lanes.add(writer);
        ordering = newLane(20 << world.random().nextInt(4));
        Guest guest = stage.setup.guest;
        service = new HashService(
                stage.setup.serviceOptions(),
                stage.histories,
                world.schedule(),
                guest == null ? null : new GuestCopy(guest, stage.guests),
                this::take,
                this::snapshotMillis);
        Host host = new Host(
                machine.keys(),
                new KnownView(machine.remembered()),
                stage.setup.settings(machine.heapMebibytes()).skipping(stage.skipped),
                stage.newClock(machine::clockError),
                world.random().split(),
                this,
                storage,
                machine::count);
        Lanes nodeLanes = new Lanes(
                ordering,
                newLane(20 << world.random().nextInt(8)),
                newLane(100 << world.random().nextInt(8)));
        node = new ReplicaNode(host, new MeteredService(service, world), nodeLanes, new CollaborativeTransfer(), this);
        transport = new SimulatedTransport(
                stage, host, node, ordering, stage.setup.readsClientsApart ? newLane(20) : ordering);
    }

    void start() {
        ordering.execute(node::start);
        stage.repeat(ordering, ReplicaNode.TICK_MILLIS, () -> {
            tickMillis = stage.world.schedule().millis();
            node.onTick();
        });
    }

    long millisUntilTick() {
        return tickMillis + ReplicaNode.TICK_MILLIS - stage.world.schedule().millis();
    }

    void end() {
        dead = true;
        lanes.forEach(SimulatedLane::end);
    }

    ReplyMessage.StatusReport status() {
        return node.status();
    }

    void inspectQueues() {
        // Replicated pools are sized by the agreed heap, which may be larger than this replica's own.
        long mostBytes = (long) Collections.max(stage.setup.heapMebibytes) * Limits.MIB / 2;
        QueueChecker.overflow(Party.name(machine.address()), node, mostBytes).ifPresent(stage.world::fail);
    }

    /**
     * Returns the simulated threads: those of the log, ordering, execution and checkpoints, and perhaps one that reads
     * from clients.
     */
    List<SimulatedLane> lanes() {
        return lanes;
    }

    @Override
    public void send(int replica, Message message) {
        if (!dead) {
            stage.onSend(machine.address(), message);
            machine.send(replica, message);
        }
    }

    boolean accepts(Member other) {
        return peers.stream().anyMatch(peer -> peer.id() == other.id() && peer.hasKeysOf(other));
    }

    @Nullable
    ViewChain views() {
        return node.views();
    }

    void onIntroduction(int sender, Message message) {
        ordering.execute(() -> node.onIntroduction(message, answer -> introduce(sender, answer)));
    }

    @Override
    public void link(List<Member> wanted) {
        peers = wanted;
        transport.expectPeers(wanted.size());
        if (!dead && machine.equals(stage.machines.get(machine.address()))) {
            stage.wires.review(machine);
        }
    }

    @Override
    public void introduce(int replica, Message message) {
        if (!dead) {
            stage.wires.introduce(machine.address(), replica, message);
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
            stage.onSend(machine.address(), message);
            peers.forEach(peer -> machine.send(peer.id(), message));
        }
    }

    @Override
    public void reply(Caller caller, Message message) {
        Integer client = transport.addressOf(caller);
        if (!dead && client != null) {
            stage.onSend(machine.address(), message);
            stage.watchers.forEach(watcher -> watcher.onSend(machine.address(), client, message));
            machine.send(client, message);
        }
    }

    @Override
    public void pause(int replica, long millis) {
        transport.pause(replica, millis);
    }

    @Override
    public void pause(Caller caller, long millis) {
        transport.pause(caller, millis);
    }

    @Override
    public void onFailure(Throwable cause) {
        if (!dead) {
            machine.onFailure(cause);
        }
    }

    private int snapshotMillis() {
        return stage.world.weather().stalls() > 0 && stage.world.chance(0.1) ? stage.world.spread(500) : 0;
    }

    /** Makes the service's current call take this much simulated time. */
    private void take(int millis) {
        if (stage.setup.measured) {
            // Charge the time as work. Waits nest on one stack, so waiting here would add up the times of different
            // replicas.
            stage.world.schedule().spend(1000L * millis);
        } else if (millis > 0) {
            // Waits nest on one stack, with the test's script at the bottom. So a dead process must end its wait at
            // once, or it would block all those beneath it.
            stage.world.schedule().runUntil(() -> dead, millis);
            if (dead) {
                throw new Killed();
            }
        }
    }

    private SimulatedLane newLane(int longestDelayMicros) {
        SimulatedLane lane = new SimulatedLane(stage.world, Party.name(machine.address()), () -> longestDelayMicros);
        if (stage.setup.measured) {
            lane.limitDelayWhileBusy(BUSY_DELAY_MICROS);
        }
        lanes.add(lane);
        return lane;
    }
}
