package io.quorate.testkit.simulation;

import io.quorate.chain.Announcement;
import io.quorate.chain.Bundle;
import io.quorate.chain.Limits;
import io.quorate.chain.Operation;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.storage.LogRecord;
import io.quorate.testkit.simulation.check.CallChecker;
import io.quorate.testkit.simulation.check.CensorshipChecker;
import io.quorate.testkit.simulation.check.CheckpointChecker;
import io.quorate.testkit.simulation.check.DecisionChecker;
import io.quorate.testkit.simulation.check.GuestChecker;
import io.quorate.testkit.simulation.check.Health;
import io.quorate.testkit.simulation.check.Histories;
import io.quorate.testkit.simulation.check.LeaderChecker;
import io.quorate.testkit.simulation.check.PromiseChecker;
import io.quorate.testkit.simulation.check.QuorumChecker;
import io.quorate.testkit.simulation.check.ViewChecker;
import io.quorate.testkit.simulation.check.VoteChecker;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.KeyedHashScheme;
import io.quorate.testkit.simulation.world.Keyring;
import io.quorate.testkit.simulation.world.MeteredScheme;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.Wires;
import io.quorate.testkit.simulation.world.World;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/**
 * The state that all replicas and clients of one simulation share: the simulated world, the network, the keys, the
 * checkers, and the records of who is faulty. It also passes each message and log record of a replica to the checkers
 * that need it.
 */
final class Stage {
    /**
     * Sees each message that a replica's own code sends to a client, before a liar can change it or a full queue can
     * drop it.
     */
    interface Watcher {
        void onSend(int replica, int client, Message message);
    }

    private record Credential(String identity, Digest key) {}

    private static final long EPOCH_MILLIS = 1_800_000_000_000L;

    final Setup setup;
    final World world;
    final Wires wires;
    final Keyring keys;
    final Histories histories = new Histories();
    final CallChecker calls;
    final DecisionChecker decisions;
    final VoteChecker votes;
    final CheckpointChecker checkpoints;
    final QuorumChecker quorums;
    final PromiseChecker promises;
    final LeaderChecker leaders;
    final GuestChecker guests;
    final CensorshipChecker censorship = new CensorshipChecker();
    final ViewChecker views;
    final FaultBudget budget = new FaultBudget(this);
    final Map<Integer, SimulatedReplica> machines = new LinkedHashMap<>();
    /** The replicas that have ever lied about ordering. */
    final Set<Integer> traitors = new TreeSet<>();

    /** Every replica that has ever lied, including those that only forged checkpoints for a while. */
    final Set<Integer> everLied = new TreeSet<>();

    /** The identities whose revocation an administrator has seen acknowledged. */
    final Set<String> revoked = new HashSet<>();

    final Set<SessionId> rogueSessions = new HashSet<>();
    final Map<Event, Long> events = new EnumMap<>(Event.class);
    final Map<Lie, Long> lies = new EnumMap<>(Lie.class);
    final Map<Mischief, Long> mischief = new EnumMap<>(Mischief.class);
    final Map<Shift, Long> changes = new EnumMap<>(Shift.class);

    /**
     * The positions of the commands that the administrator has ordered to be skipped. A replica reads them when it
     * starts.
     */
    final Set<Long> skipped = new TreeSet<>();
    /** The keys whose replacement an administrator has seen acknowledged. */
    final Set<Digest> replacedKeys = new HashSet<>();
    /** The heap size, in bytes, that each replica last announced in the log. */
    final Map<Integer, Long> announcedHeaps = new HashMap<>();

    final List<Watcher> watchers = new ArrayList<>();
    private final List<Credential> credentials = new ArrayList<>();
    /** Whether the run sends a command that stops every replica, so that such a stop is no violation. */
    boolean poisonPlanned;

    /** How many whole backups clients have fetched. */
    int backups;

    /** The digest that each replica last reported for a backup, by the replica's id. */
    final Map<Integer, Digest> newestBackups = new HashMap<>();
    /** How far all clocks together are from the true time, and the furthest ahead that they have been. */
    private long clockShiftMillis;

    private long furthestShiftMillis;
    Consumer<SimulatedReplica> onInstalled = machine -> {};
    private long callNumber;

    Stage(Setup setup, World world) {
        this.setup = setup;
        this.world = world;
        world.sites(setup.sites);
        world.byteWeight(setup.byteWeight);
        wires = new Wires(world, Limits.frameBytes(setup.maxRequestBytes), traitors);
        if (setup.measured) {
            wires.skipEncodingOfLargeFrames();
        }
        SignatureScheme scheme =
                new MeteredScheme(setup.realSignatures ? new Ed25519Scheme() : new KeyedHashScheme(), world);
        keys = new Keyring(setup::found, setup.ids, scheme, world.random().split());
        calls = new CallChecker(histories, world::fail);
        decisions = new DecisionChecker(world::fail);
        votes = new VoteChecker(world::fail);
        checkpoints = new CheckpointChecker(histories, world::fail);
        quorums = new QuorumChecker(keys.genesis().view(), traitors, world::fail);
        promises = new PromiseChecker(quorums::isChosen, Job::call, world::fail);
        guests = new GuestChecker(world::fail);
        leaders = new LeaderChecker(keys.genesis().view());
        views = new ViewChecker(keys.genesis().view(), world::fail);
    }

    /** Installs a replica with these keys and an empty disk, in place of any that had the same id. */
    SimulatedReplica install(Keyring.Recruit recruit) {
        int id = recruit.member().id();
        SimulatedReplica machine = machines.get(id);
        if (machine == null) {
            machine = new SimulatedReplica(this, recruit, views.current());
            machines.put(id, machine);
            wires.add(machine);
        } else {
            machine.passTo(recruit, views.current());
        }
        onInstalled.accept(machine);
        return machine;
    }

    /** The ids of all machines, of members past and present. */
    List<Integer> ids() {
        return List.copyOf(machines.keySet());
    }

    /** Reports a message that a replica's own code sends, before any liar changes it. */
    void onSend(int replica, Message message) {
        if (!traitors.contains(replica)) {
            votes.onSend(replica, message);
            quorums.onSend(replica, message);
            promises.onSend(replica, message);
        }
    }

    /**
     * Reports a record that a replica appends to its log. The code behind a liar is honest, so its log is checked like
     * any other.
     */
    void onAppend(int replica, LogRecord record) {
        long highest = decisions.highest();
        decisions.onAppend(replica, record);
        views.onAppend(record);
        quorums.onAppend(replica, record);
        promises.onAppend(record);
        leaders.onAppend(record);
        censorship.onAppend(record);
        if (record instanceof LogRecord.Decided decided) {
            if (decisions.highest() > highest) {
                for (Bundle bundle : decided.decision().batch().bundles()) {
                    if (bundle instanceof Announcement said) {
                        announcedHeaps.put(said.replica(), said.heapBytes());
                    }
                }
            }
            long latestClockMillis =
                    EPOCH_MILLIS + furthestShiftMillis + world.schedule().millis() + setup.clockSkewMillis;
            Health.agreedTime(decided.decision().batch().header(), latestClockMillis)
                    .ifPresent(world::fail);
        }
    }

    /** Allocates the address of a new client. Clients have negative addresses. */
    int newAddress(String identity) {
        credentials.add(new Credential(identity, keys.keyOf(identity)));
        return -credentials.size();
    }

    String identity(int client) {
        return credentials.get(-1 - client).identity();
    }

    /** The digest of the key that the identity had when this client began. */
    Digest key(int client) {
        return credentials.get(-1 - client).key();
    }

    /**
     * Whether this client's revocation, or the replacement of its key, has been acknowledged. Nothing that it sends
     * from then on may be executed.
     */
    boolean isBarred(int client) {
        return revoked.contains(identity(client)) || replacedKeys.contains(key(client));
    }

    /** Sets every clock this far from the true time. */
    void shiftClocks(long millis) {
        world.trace().note("cluster", "has all clocks wrong by " + millis + " ms");
        clockShiftMillis = millis;
        furthestShiftMillis = Math.max(furthestShiftMillis, millis);
    }

    /** Returns the time on a wall clock that has no skew of its own. */
    long wallMillis() {
        return EPOCH_MILLIS + clockShiftMillis + world.schedule().taskMicros() / 1000;
    }

    Quorum quorum() {
        return views.current().quorum();
    }

    /** Encodes a call, with a random request for the service under test if there is one. */
    byte[] payload(Job job, long call) {
        Function<RandomGenerator, byte[]> maker = setup.guest == null || !job.isForService()
                ? null
                : job.operation() == Operation.COMMAND ? setup.guest.commands() : setup.guest.queries();
        return maker == null ? job.payload(call) : job.payload(call, maker.apply(world.random()));
    }

    long nextCall() {
        return ++callNumber;
    }

    /**
     * Makes a clock for one process. Its wall time has a small skew, and its monotonic time has a random origin that
     * may be negative, as {@code System.nanoTime} may.
     */
    Clock newClock(LongSupplier errorMillis) {
        long skew = world.random().nextLong(-setup.clockSkewMillis, setup.clockSkewMillis + 1L);
        long origin = world.random().nextLong(-1_000_000_000, 1_000_000_000);
        return new Clock() {
            @Override
            public long wallMillis() {
                return Stage.this.wallMillis() + skew + errorMillis.getAsLong();
            }

            @Override
            public long monotonicMillis() {
                return origin + world.schedule().taskMicros() / 1000;
            }
        };
    }

    /** Runs a task on a simulated thread again and again, with a fixed delay, until that thread ends. */
    void repeat(SimulatedLane lane, long millis, Runnable task) {
        world.schedule()
                .afterMillis(
                        millis,
                        () -> lane.execute(() -> {
                            task.run();
                            repeat(lane, millis, task);
                        }));
    }
}
