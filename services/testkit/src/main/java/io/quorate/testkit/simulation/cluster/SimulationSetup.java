package io.quorate.testkit.simulation.cluster;

import io.quorate.FaultModel;
import io.quorate.host.ReplicaSettings;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.TransferMessage;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.service.HashService;
import io.quorate.testkit.simulation.service.ServiceUnderTest;
import io.quorate.testkit.simulation.world.SiteDistances;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The members and settings of a simulated cluster. A new setup describes four Byzantine replicas with synced logs and
 * production's timeouts. A scenario changes what it needs before it makes its {@code Simulation}, and {@link #random}
 * draws a whole setup from a seed.
 */
public final class SimulationSetup {
    /** The values of {@code log.mode}. */
    public enum LogMode {
        SYNCED,
        UNSYNCED,
        MEMORY
    }

    public static final int MAX_REQUEST_BYTES = CallSpec.MAX_BYTES;
    /** A heap so small that the pools for results and for waiting bundles are full at two mebibytes. */
    public static final int SMALL_HEAP_MEBIBYTES = 24;

    public int maxRequestBytes = MAX_REQUEST_BYTES;
    public FaultModel model = FaultModel.BYZANTINE;
    public List<Integer> ids = List.of(0, 1, 2, 3);
    public List<Integer> heavy = List.of();

    public @Nullable Integer fixedF;

    public @Nullable Integer leader;

    public SiteDistances sites = SiteDistances.ONE;
    public LogMode logMode = LogMode.SYNCED;
    public boolean signed = true;
    public boolean realSignatures;
    public long timeoutMillis = ReplicaSettings.DEFAULTS.timeoutMillis();
    public ReplicaSettings.Checkpointing checkpointing = ReplicaSettings.DEFAULTS.checkpointing();
    ReplicaSettings.Transferring transferring = ReplicaSettings.DEFAULTS.transferring();
    public int segmentBytes = 64 * 1024;
    public boolean executesEarly;
    public boolean tentative;
    public int stateBytes;
    public long sessionTimeoutMillis = 60_000;
    int clockSkewMillis;
    /** The possible heap sizes. Each replica picks one, and sometimes picks again when it restarts. */
    public List<Integer> heapMebibytes = List.of(4096);
    /** Multiplies the simulated time that each byte costs, so that small messages can stand for large ones. */
    public int byteWeight = 1;
    /** Whether a thread of its own reads from clients, as it does on a machine with three or more cores. */
    boolean readsClientsApart;
    /**
     * Whether the run measures throughput. Slow commands then take exactly their stated time, and large frames are not
     * encoded, which saves real time.
     */
    public boolean measured;

    /** The chance, at each tick, that a client cancels a parked call. */
    public double cancelling;

    public String barredFromBackups = "";

    /** How much longer than usual the service leaves a command parked. Only scenarios set it. */
    public int extraParkedMillis;

    public @Nullable ServiceUnderTest tested;

    public static SimulationSetup random(RandomGenerator random) {
        SimulationSetup setup = new SimulationSetup();
        int shape = random.nextInt(20);
        int n = new int[] {4, 4, 4, 4, 4, 4, 4, 4, 4, 5, 5, 7, 7, 3, 3, 3, 3, 5, 5, 1 + random.nextInt(2)}[shape];
        setup.model = shape < 13 || (n < 3 && random.nextBoolean()) ? FaultModel.BYZANTINE : FaultModel.CRASH;
        IntStream ids =
                random.nextInt(4) == 0 ? random.ints(0, 100).distinct().limit(n).sorted() : IntStream.range(0, n);
        setup.ids = ids.boxed().toList();
        int mode = random.nextInt(10);
        setup.logMode = mode == 0 ? LogMode.MEMORY : mode == 1 ? LogMode.UNSYNCED : LogMode.SYNCED;
        setup.signed = random.nextInt(4) > 0;
        setup.realSignatures = random.nextInt(200) == 0;
        setup.timeoutMillis = 250L << random.nextInt(3);
        setup.checkpointing = new ReplicaSettings.Checkpointing(
                8L << random.nextInt(6), 16_384L << random.nextInt(10), random.nextInt(5) > 0);
        setup.transferring =
                new ReplicaSettings.Transferring((long) ProtocolLimits.MIB << random.nextInt(8), random.nextInt(3) > 0);
        setup.segmentBytes = 4096 << random.nextInt(5);
        setup.executesEarly = random.nextBoolean();
        setup.stateBytes = random.nextInt(random.nextInt(40) == 0 ? 3 * TransferMessage.Chunk.BYTES : 2000);
        setup.sessionTimeoutMillis = random.nextInt(3) == 0 ? random.nextLong(1000, 5000) : 60_000;
        setup.clockSkewMillis = random.nextBoolean() ? 0 : random.nextInt(200);
        setup.tentative = random.nextInt(3) == 0;
        setup.heapMebibytes = random.ints(1 + random.nextInt(3), 0, 8)
                .mapToObj(doublings -> SMALL_HEAP_MEBIBYTES << (1 + doublings))
                .toList();
        setup.readsClientsApart = random.nextBoolean();
        return setup;
    }

    /**
     * Turns this into a wide-area setup: a Byzantine group with spare replicas, weighted votes and tentative replies,
     * often spread over distant sites.
     */
    public void widen(RandomGenerator random) {
        int n = new int[] {5, 5, 5, 5, 5, 5, 5, 5, 6, 6, 7, 8}[random.nextInt(12)];
        model = FaultModel.BYZANTINE;
        ids = random.ints(0, random.nextInt(4) == 0 ? 100 : n)
                .distinct()
                .limit(n)
                .sorted()
                .boxed()
                .toList();
        fixedF = n == 7 ? Integer.valueOf(1) : null;
        heavy = some(ids, n == 8 ? 4 : 2, random);
        sites = random.nextBoolean() ? SiteDistances.ONE : SiteDistances.random(random);
        repliesTentatively();
    }

    /** Picks up to {@code count} different ids at random. */
    public static List<Integer> some(List<Integer> ids, int count, RandomGenerator random) {
        return random.ints(0, ids.size())
                .distinct()
                .limit(Math.min(count, ids.size()))
                .mapToObj(ids::get)
                .toList();
    }

    /**
     * Makes the first view. Unlike production's it may have weights already, which saves the change that would give it
     * some.
     */
    View found(List<Member> members) {
        View view = View.first(model, members).withF(fixedF);
        return new View(
                0, 1, leader == null ? view.firstLeader() : leader, model, fixedF, 1, members, List.of(), heavy);
    }

    public SimulationSetup heavy(Integer... members) {
        heavy = List.of(members);
        return this;
    }

    public SimulationSetup sites(SiteDistances where) {
        sites = where;
        return this;
    }

    public SimulationSetup repliesTentatively() {
        tentative = true;
        return executesEarly();
    }

    public SimulationSetup members(FaultModel faultModel, Integer... ascendingIds) {
        model = faultModel;
        ids = List.of(ascendingIds);
        return this;
    }

    public SimulationSetup checkpointEvery(long requests) {
        checkpointing = new ReplicaSettings.Checkpointing(requests, checkpointing.periodBytes(), true);
        return this;
    }

    public SimulationSetup transfer(long bytesPerSecond, boolean collaborative) {
        transferring = new ReplicaSettings.Transferring(bytesPerSecond, collaborative);
        return this;
    }

    public SimulationSetup timeoutMillis(long millis) {
        timeoutMillis = millis;
        return this;
    }

    public SimulationSetup segmentBytes(int bytes) {
        segmentBytes = bytes;
        return this;
    }

    public SimulationSetup executesEarly() {
        executesEarly = true;
        return this;
    }

    public SimulationSetup stateBytes(int bytes) {
        stateBytes = bytes;
        return this;
    }

    public SimulationSetup sessionTimeoutMillis(long millis) {
        sessionTimeoutMillis = millis;
        return this;
    }

    HashService.Options serviceOptions() {
        return new HashService.Options(stateBytes, extraParkedMillis, executesEarly, barredFromBackups);
    }

    ReplicaSettings settings(int ownHeapMebibytes) {
        return new ReplicaSettings(
                signed,
                maxRequestBytes,
                timeoutMillis,
                ReplicaSettings.DEFAULTS.clockToleranceMillis(),
                logMode == LogMode.MEMORY,
                checkpointing,
                transferring,
                tentative,
                Set.of(),
                new HeapShares((long) ownHeapMebibytes * ProtocolLimits.MIB));
    }

    @Override
    public String toString() {
        return model + " " + ids + (heavy.isEmpty() ? "" : ", heavy " + heavy)
                + (sites.count() == 1 ? "" : ", round trips " + sites) + ", log " + logMode + ", signed " + signed
                + (realSignatures ? " with Ed25519" : "")
                + ", timeout " + timeoutMillis + " ms, " + checkpointing + ", " + transferring + ", segments of "
                + segmentBytes + ", state of " + stateBytes + ", early " + executesEarly + ", tentative " + tentative
                + ", sessions of "
                + sessionTimeoutMillis + " ms, skew " + clockSkewMillis + " ms, heaps of " + heapMebibytes
                + " MiB, byte weight " + byteWeight
                + ", clients read apart " + readsClientsApart;
    }
}
