package io.quorate.testkit.simulation;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.ViewChain;
import io.quorate.crypto.Digest;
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
import io.quorate.testkit.simulation.world.Cost;
import io.quorate.testkit.simulation.world.Party;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One life of a replica's process: a production node on simulated lanes, and all that dies with it. */
final class ReplicaProcess implements Network, ReplicaNode.Owner {
    /** Unwinds a service call that was waiting when its process died. */
    private static final class Killed extends Error {}

    private final Stage stage;
    private final SimulatedReplica machine;
    private final List<SimulatedLane> lanes = new ArrayList<>();
    private final Map<Long, Integer> clients = new HashMap<>();
    private final Map<Long, Caller> callers = new HashMap<>();
    /** The clients' connections whose messages are still checked ahead of the ordering lane. */
    private final Set<Long> prepared = new HashSet<>();
    /** For each connection, how many of its messages have arrived and are not yet handled. */
    private final Map<Long, Integer> unhandled = new HashMap<>();

    private final SimulatedLane ordering;
    private final Inbox fromPeers;
    private final Inbox fromClients;
    final HashService service;
    final WatchedStorage storage;
    private final ReplicaNode node;
    private List<Member> peers = List.of();
    private boolean dead;

    /** @param writer the lane that the storage writes on */
    ReplicaProcess(Stage stage, SimulatedReplica machine, WatchedStorage storage, SimulatedLane writer) {
        this.stage = stage;
        this.machine = machine;
        this.storage = storage;
        World world = stage.world;
        lanes.add(writer);
        ordering = newLane(20 << world.random().nextInt(4));
        service = new HashService(stage, this::take, this::snapshotMillis);
        Host host = new Host(
                machine.keys(),
                new KnownView(machine.remembered()),
                machine.settings(),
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
        fromPeers = new Inbox(world.schedule(), ordering);
        fromClients = stage.setup.readsClientsApart ? new Inbox(world.schedule(), newLane(20)) : fromPeers;
    }

    void start() {
        ordering.execute(node::start);
        stage.repeat(ordering, ReplicaNode.TICK_MILLIS, node::onTick);
    }

    void end() {
        dead = true;
        lanes.forEach(SimulatedLane::end);
    }

    ReplyMessage.StatusReport status() {
        return node.status();
    }

    void inspectQueues() {
        QueueChecker.overflow(Party.name(machine.address()), node).ifPresent(stage.world::fail);
    }

    /** The lanes of the log, ordering, execution and the archive, and perhaps one that reads from clients. */
    List<SimulatedLane> lanes() {
        return lanes;
    }

    void onLink(int peer, long connection, boolean up) {
        unhandled.remove(connection);
        if (peer >= 0) {
            fromPeers.onLink(peer, connection, () -> node.onPeerLink(peer, up));
        } else if (up) {
            Caller caller = new Caller(connection, stage.identity(peer), Digest.ZERO);
            callers.put(connection, caller);
            clients.put(connection, peer);
            prepared.add(connection);
            fromClients.onLink(caller.identity(), connection, () -> handOver(() -> node.onClientConnected(caller)));
        } else {
            Caller caller = requireNonNull(callers.remove(connection));
            clients.remove(connection);
            prepared.remove(connection);
            fromClients.onLink(caller.identity(), connection, () -> handOver(() -> node.onClientClosed(caller)));
        }
    }

    void onMessage(int peer, long connection, Message message) {
        unhandled.merge(connection, 1, Integer::sum);
        if (peer >= 0) {
            fromPeers.add(peer, connection, () -> {
                stage.world.spend(Cost.RECEIVE, message.encodedBytes());
                onHandled(connection);
                node.onPeerMessage(peer, message);
            });
        } else {
            Caller caller = requireNonNull(callers.get(connection));
            fromClients.add(caller.identity(), connection, () -> read(caller, message));
        }
    }

    private void read(Caller caller, Message message) {
        stage.world.spend(Cost.RECEIVE, message.encodedBytes());
        if (stage.setup.readsClientsApart && prepared.contains(caller.connection()) && !node.prepare(caller, message)) {
            prepared.remove(caller.connection());
        }
        handOver(() -> {
            onHandled(caller.connection());
            node.onClientMessage(caller, message);
        });
    }

    /** Passes from the lane that reads clients to the ordering lane, if they are two. */
    private void handOver(Runnable task) {
        if (stage.setup.readsClientsApart) {
            ordering.execute(task);
        } else {
            task.run();
        }
    }

    private void onHandled(long connection) {
        unhandled.computeIfPresent(connection, (same, count) -> count - 1);
    }

    int unhandled(long connection) {
        return unhandled.getOrDefault(connection, 0);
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
        Integer client = clients.get(caller.connection());
        if (!dead && client != null) {
            stage.onSend(machine.address(), message);
            machine.send(client, message);
        }
    }

    @Override
    public void pause(int replica, long millis) {
        if (!dead) {
            fromPeers.pause(replica, millis);
        }
    }

    @Override
    public void pause(Caller caller, long millis) {
        fromClients.pause(caller.identity(), millis);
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

    private void take(int millis) {
        if (stage.setup.measured) {
            // A wait ends only after those that began inside it, which would add up the replicas' times.
            stage.world.schedule().spend(1000L * millis);
        } else if (millis > 0) {
            // Waits nest, and the script lies beneath them all. So a dead process must not keep its place.
            stage.world.schedule().runUntil(() -> dead, millis);
            if (dead) {
                throw new Killed();
            }
        }
    }

    private SimulatedLane newLane(int longestDelayMicros) {
        SimulatedLane lane = new SimulatedLane(stage.world, Party.name(machine.address()), () -> longestDelayMicros);
        lanes.add(lane);
        return lane;
    }
}
