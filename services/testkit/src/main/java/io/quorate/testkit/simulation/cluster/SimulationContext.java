package io.quorate.testkit.simulation.cluster;

import io.quorate.crypto.Digest;
import io.quorate.crypto.Ed25519Scheme;
import io.quorate.crypto.SignatureScheme;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.Quorum;
import io.quorate.message.Message;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.HeapAnnouncement;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.testkit.simulation.check.AcknowledgementChecker;
import io.quorate.testkit.simulation.check.CallChecker;
import io.quorate.testkit.simulation.check.CensorshipChecker;
import io.quorate.testkit.simulation.check.CheckpointChecker;
import io.quorate.testkit.simulation.check.DecisionChecker;
import io.quorate.testkit.simulation.check.HealthChecks;
import io.quorate.testkit.simulation.check.LeaderChecker;
import io.quorate.testkit.simulation.check.QuorumChecker;
import io.quorate.testkit.simulation.check.ServiceCopiesChecker;
import io.quorate.testkit.simulation.check.StateTree;
import io.quorate.testkit.simulation.check.ViewChecker;
import io.quorate.testkit.simulation.check.VoteChecker;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.CostChargingScheme;
import io.quorate.testkit.simulation.world.KeyedHashScheme;
import io.quorate.testkit.simulation.world.SimulatedKeyring;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.SimulatedNetwork;
import io.quorate.testkit.simulation.world.SimulatedWorld;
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
public final class SimulationContext {
    /**
     * Sees each message that a replica's own code sends to a client, before a liar can change it or a full queue can
     * drop it.
     */
    public interface ReplyObserver {
        void onSend(int replica, int client, Message message);
    }

    private record Credential(String identity, Digest key) {}

    private static final long EPOCH_MILLIS = 1_800_000_000_000L;

    public final SimulationSetup setup;
    public final SimulatedWorld world;
    public final SimulatedNetwork network;
    public final SimulatedKeyring keys;
    public final StateTree stateTree = new StateTree();
    public final CallChecker calls;
    public final DecisionChecker decisions;
    final VoteChecker votes;
    public final CheckpointChecker checkpoints;
    public final QuorumChecker quorums;
    public final AcknowledgementChecker promises;
    public final LeaderChecker leaders;
    final ServiceCopiesChecker copies;
    public final CensorshipChecker censorship = new CensorshipChecker();
    public final ViewChecker views;
    public final FaultBudget budget = new FaultBudget(this);
    public final Map<Integer, SimulatedReplica> machines = new LinkedHashMap<>();
    /** The replicas that have ever lied about ordering. */
    public final Set<Integer> orderingLiars = new TreeSet<>();

    /** Every replica that has ever lied, including those that only forged checkpoints for a while. */
    public final Set<Integer> everLied = new TreeSet<>();

    /** The identities whose revocation an administrator has seen acknowledged. */
    public final Set<String> revoked = new HashSet<>();

    public final Set<SessionId> faultySessions = new HashSet<>();
    public final Map<CountedEvent, Long> events = new EnumMap<>(CountedEvent.class);
    public final Map<Lie, Long> lies = new EnumMap<>(Lie.class);
    public final Map<ClientLie, Long> clientLies = new EnumMap<>(ClientLie.class);
    public final Map<MembershipChangeKind, Long> changes = new EnumMap<>(MembershipChangeKind.class);

    /**
     * The positions of the commands that the administrator has ordered to be skipped. A replica reads them when it
     * starts.
     */
    public final Set<Long> skipped = new TreeSet<>();
    /** The keys whose replacement an administrator has seen acknowledged. */
    public final Set<Digest> replacedKeys = new HashSet<>();
    /** The heap size, in bytes, that each replica last announced in the log. */
    public final Map<Integer, Long> announcedHeaps = new HashMap<>();

    public final List<ReplyObserver> replyObservers = new ArrayList<>();
    private final List<Credential> credentials = new ArrayList<>();
    /** Whether the run sends a command that stops every replica, so that such a stop is no violation. */
    public boolean fatalCommandPlanned;

    /** How many whole backups clients have fetched. */
    public int backups;

    /** The digest that each replica last reported for a backup, by the replica's id. */
    public final Map<Integer, Digest> newestBackups = new HashMap<>();
    /** How far all clocks together are from the true time, and the furthest ahead that they have been. */
    private long clockShiftMillis;

    private long furthestShiftMillis;
    public Consumer<SimulatedReplica> onInstalled = machine -> {};
    private long callNumber;

    public SimulationContext(SimulationSetup setup, SimulatedWorld world) {
        this.setup = setup;
        this.world = world;
        world.sites(setup.sites);
        world.byteWeight(setup.byteWeight);
        network = new SimulatedNetwork(world, ProtocolLimits.frameBytes(setup.maxRequestBytes), orderingLiars);
        if (setup.measured) {
            network.skipEncodingOfLargeFrames();
        }
        SignatureScheme scheme =
                new CostChargingScheme(setup.realSignatures ? new Ed25519Scheme() : new KeyedHashScheme(), world);
        keys = new SimulatedKeyring(
                setup::found, setup.ids, scheme, world.random().split());
        calls = new CallChecker(stateTree, world::fail);
        decisions = new DecisionChecker(world::fail);
        votes = new VoteChecker(world::fail);
        checkpoints = new CheckpointChecker(stateTree, world::fail);
        quorums = new QuorumChecker(keys.genesis().view(), orderingLiars, world::fail);
        promises = new AcknowledgementChecker(quorums::isChosen, CallSpec::call, world::fail);
        copies = new ServiceCopiesChecker(world::fail);
        leaders = new LeaderChecker(keys.genesis().view());
        views = new ViewChecker(keys.genesis().view(), world::fail);
    }

    /** Installs a replica with these keys and an empty disk, in place of any that had the same id. */
    public SimulatedReplica install(SimulatedKeyring.NewMemberKeys recruit) {
        int id = recruit.member().id();
        SimulatedReplica machine = machines.get(id);
        if (machine == null) {
            machine = new SimulatedReplica(this, recruit, views.current());
            machines.put(id, machine);
            network.add(machine);
        } else {
            machine.passTo(recruit, views.current());
        }
        onInstalled.accept(machine);
        return machine;
    }

    /** The ids of all machines, of members past and present. */
    public List<Integer> ids() {
        return List.copyOf(machines.keySet());
    }

    /** Reports a message that a replica's own code sends, before any liar changes it. */
    void onSend(int replica, Message message) {
        if (!orderingLiars.contains(replica)) {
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
                    if (bundle instanceof HeapAnnouncement said) {
                        announcedHeaps.put(said.replica(), said.heapBytes());
                    }
                }
            }
            long latestClockMillis =
                    EPOCH_MILLIS + furthestShiftMillis + world.schedule().millis() + setup.clockSkewMillis;
            HealthChecks.agreedTime(decided.decision().batch().header(), latestClockMillis)
                    .ifPresent(world::fail);
        }
    }

    /** Allocates the address of a new client. Clients have negative addresses. */
    public int newAddress(String identity) {
        credentials.add(new Credential(identity, keys.keyOf(identity)));
        return -credentials.size();
    }

    public String identity(int client) {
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
    public boolean isBarred(int client) {
        return revoked.contains(identity(client)) || replacedKeys.contains(key(client));
    }

    /** Sets every clock this far from the true time. */
    public void shiftClocks(long millis) {
        world.trace().note("cluster", "has all clocks wrong by " + millis + " ms");
        clockShiftMillis = millis;
        furthestShiftMillis = Math.max(furthestShiftMillis, millis);
    }

    /** Returns the time on a wall clock that has no skew of its own. */
    public long wallMillis() {
        return EPOCH_MILLIS + clockShiftMillis + world.schedule().taskMicros() / 1000;
    }

    public Quorum quorum() {
        return views.current().quorum();
    }

    /** Encodes a call, with a random request for the service under test if there is one. */
    public byte[] payload(CallSpec spec, long call) {
        Function<RandomGenerator, byte[]> maker = setup.tested == null || !spec.isForService()
                ? null
                : spec.operation() == RequestKind.COMMAND ? setup.tested.commands() : setup.tested.queries();
        return maker == null ? spec.payload(call) : spec.payload(call, maker.apply(world.random()));
    }

    public long nextCall() {
        return ++callNumber;
    }

    /**
     * Makes a clock for one process. Its wall time has a small skew, and its monotonic time has a random origin that
     * may be negative, as {@code System.nanoTime} may.
     */
    public ReplicaClock newClock(LongSupplier errorMillis) {
        long skew = world.random().nextLong(-setup.clockSkewMillis, setup.clockSkewMillis + 1L);
        long origin = world.random().nextLong(-1_000_000_000, 1_000_000_000);
        return new ReplicaClock() {
            @Override
            public long wallMillis() {
                return SimulationContext.this.wallMillis() + skew + errorMillis.getAsLong();
            }

            @Override
            public long monotonicMillis() {
                return origin + world.schedule().taskMicros() / 1000;
            }
        };
    }

    /** Runs a task on a simulated thread again and again, with a fixed delay, until that thread ends. */
    public void repeat(SimulatedLane lane, long millis, Runnable task) {
        world.schedule()
                .afterMillis(
                        millis,
                        () -> lane.execute(() -> {
                            task.run();
                            repeat(lane, millis, task);
                        }));
    }
}
