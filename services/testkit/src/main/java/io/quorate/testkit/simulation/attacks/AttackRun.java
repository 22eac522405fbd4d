package io.quorate.testkit.simulation.attacks;

import static java.util.Objects.requireNonNull;

import io.quorate.FaultModel;
import io.quorate.host.ReplicaSettings;
import io.quorate.message.ClientMessage;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.testkit.simulation.Simulation;
import io.quorate.testkit.simulation.check.ThroughputChecker;
import io.quorate.testkit.simulation.check.ThroughputChecker.Rate;
import io.quorate.testkit.simulation.clients.RepeatingCaller;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.NetworkParty;
import io.quorate.testkit.simulation.world.SiteDistances;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * One simulated run under attack. It measures the throughput of three correct clients in a healthy cluster, starts the
 * attacks, and measures again. The run fails if a correct client loses a call or too much of its throughput, if one of
 * its bundles waits too long to be ordered, or if correct leaders are deposed.
 *
 * <p>The first rates are measured for 2 s. The later ones are measured over 4 s or, if that falls short, over 8, 12 or
 * 16 s. The parties are 20 ms apart, except with {@code STALLED_TIMERS}, where they are close together and the clients
 * pause between calls. To save real time, frames of 16 KiB or more are handed over without being encoded.
 *
 * <p>A thread may take milliseconds to wake, but then at most 0.16 ms between two tasks. Seeds vary the attacks' sizes
 * and rates, and whether the attackers share an identity.
 */
public final class AttackRun {
    private static final int WARM_UP_MILLIS = 1000;
    private static final int BASELINE_MILLIS = 2000;
    /** How long the cluster gets to identify and throttle the attackers before throughput is measured again. */
    private static final int GRACE_MILLIS = 10_000;

    private static final int MEASURED_MILLIS = 4000;
    private static final int MOST_SPANS = 4;
    private static final int CENSORED_TIMEOUTS = 5;
    private static final int CHECK_MILLIS = 100;
    private static final int BYTE_WEIGHT = 8;
    /**
     * Puts 20 ms between all parties. That limits a run to some hundreds of instances, although the clients never
     * pause.
     */
    private static final SiteDistances APART = new SiteDistances(new double[][] {{20}});
    /**
     * The clients' pause between calls, which limits the instances in runs that have no distance between the parties.
     */
    private static final int THINK_MILLIS = 100;

    private final Simulation simulation;
    private final SimulationContext context;
    private final List<SimulatedAttack> attacks;
    private final SimulatedAttackers attackers;
    private final Map<Integer, RepeatingCaller> loads = new LinkedHashMap<>();

    /** The cluster must have a setup that was {@linkplain #prepare prepared} for these attacks. */
    public AttackRun(Simulation simulation, List<SimulatedAttack> attacks) {
        this.simulation = simulation;
        this.attacks = attacks;
        context = simulation.context;
        attackers = new SimulatedAttackers(simulation);
    }

    /** Returns the given attack and, in half of the runs, one or two more that need only clients. */
    public static List<SimulatedAttack> mix(SimulatedAttack first, RandomGenerator random) {
        List<SimulatedAttack> ofClients = Stream.of(SimulatedAttack.values())
                .filter(attack -> !attack.needsLiar() && attack != first)
                .toList();
        return Stream.concat(
                        Stream.of(first),
                        random.ints(0, ofClients.size())
                                .distinct()
                                .limit(random.nextBoolean() ? 0 : random.nextInt(1, 3))
                                .mapToObj(ofClients::get))
                .toList();
    }

    /**
     * Adapts a setup for measuring: production's timeouts and checkpoint periods, a small heap whose pools fill
     * quickly, and bytes that cost eight times their usual time.
     */
    public static SimulationSetup prepare(SimulationSetup setup, List<SimulatedAttack> attacks) {
        setup.measured = true;
        setup.byteWeight = BYTE_WEIGHT;
        setup.heapMebibytes = List.of(SimulationSetup.SMALL_HEAP_MEBIBYTES);
        setup.timeoutMillis = ReplicaSettings.DEFAULTS.timeoutMillis();
        setup.checkpointing = ReplicaSettings.DEFAULTS.checkpointing();
        setup.sessionTimeoutMillis = 60_000;
        setup.logMode = SimulationSetup.LogMode.SYNCED;
        setup.realSignatures = false;
        setup.stateBytes = Math.min(setup.stateBytes, 2000);
        setup.segmentBytes = 256 * 1024;
        // A leader can time its messages between the followers' ticks only if they travel in much less than a tick.
        setup.sites = attacks.contains(SimulatedAttack.STALLED_TIMERS) ? SiteDistances.ONE : APART;
        if (attacks.stream().anyMatch(SimulatedAttack::needsLiar)
                && (setup.model == FaultModel.CRASH || setup.ids.size() < 4)) {
            setup.members(FaultModel.BYZANTINE, 0, 1, 2, 3);
        }
        return setup;
    }

    /** How often each kind of attack has been begun, for the coverage table. */
    public Map<SimulatedAttack, Long> begun() {
        return attackers.begun();
    }

    public void run() {
        simulation.startAll();
        if (attacks.contains(SimulatedAttack.OLD_KEY)) {
            attackers.stealKey(SimulatedClient.identity(0));
        }
        startLoads();
        runChecking(WARM_UP_MILLIS);
        Supplier<Map<Integer, Rate>> baseline = beginMeasuring();
        runChecking(BASELINE_MILLIS);
        Map<Integer, Rate> unattacked = baseline.get();
        context.leaders.watch();
        boolean oneIdentity = context.world.random().nextBoolean();
        Function<SimulatedAttack, String> identity = attack -> "attacker" + (oneIdentity ? 0 : attacks.indexOf(attack));
        attacks.forEach(attack -> attackers.begin(attack, identity.apply(attack)));
        long working = attacks.stream()
                .filter(SimulatedAttack::isRealWork)
                .map(identity)
                .distinct()
                .count();
        // A replica shares its time among the identities that are waiting. Clients that pause between calls seldom wait
        // together, so they count as one.
        int waiting = context.setup.sites.equals(APART) ? loads.size() : 1;
        runChecking(GRACE_MILLIS);
        verifyThroughput(unattacked, (double) waiting / (double) (waiting + working));
        attackers.stop();
        loads.values().forEach(RepeatingCaller::stop);
        simulation.finish();
    }

    private void startLoads() {
        for (int i = 0; i < SimulatedClient.IDENTITIES; i++) {
            SimulatedClient client = simulation.newClient();
            // Only a frame that arrives in parts needs room in the pool that this attack fills, so one client sends
            // larger commands.
            CallSpec spec =
                    CallSpec.COMMAND.sized(i == 0 && attacks.contains(SimulatedAttack.PARTIAL_FRAMES) ? 17_000 : 0, 0);
            loads.put(client.address(), client.keepCalling(spec, context.setup.sites.equals(APART) ? 0 : THINK_MILLIS));
        }
        loads.values().forEach(load -> load.awaitMore(1));
        context.network.drop(sent -> {
            if (sent.message() instanceof ClientMessage.Submit submit
                    && !submit.repeat()
                    && submit.bundle() instanceof RequestBundle
                    && loads.containsKey(sent.from())) {
                context.censorship.onSent(
                        NetworkParty.name(sent.from()), submit.bundle().digest(), simulation.nowMillis());
            }
            return false;
        });
    }

    /**
     * Fails the run if a client's throughput stays too low. An attacker may get its share in one burst of some seconds,
     * so a client that falls short is measured for longer before it counts.
     */
    private void verifyThroughput(Map<Integer, Rate> unattacked, double share) {
        Supplier<Map<Integer, Rate>> rates = beginMeasuring();
        for (int spans = 1; ; spans++) {
            runChecking(MEASURED_MILLIS);
            Optional<String> shortfall = rates.get().entrySet().stream()
                    .flatMap(client -> ThroughputChecker.shortfall(
                            NetworkParty.name(client.getKey()),
                            requireNonNull(unattacked.get(client.getKey())),
                            client.getValue(),
                            share)
                            .stream())
                    .findFirst();
            if (shortfall.isEmpty()) {
                return;
            }
            if (spans == MOST_SPANS) {
                fail(shortfall.get());
            }
        }
    }

    /**
     * Starts a measurement. The result reports each client's successes from now on, and all its failures since it
     * started.
     */
    private Supplier<Map<Integer, Rate>> beginMeasuring() {
        long startMillis = simulation.nowMillis();
        Map<Integer, Integer> before = new HashMap<>();
        loads.forEach((client, load) -> before.put(client, load.successes()));
        return () -> {
            Map<Integer, Rate> rates = new LinkedHashMap<>();
            loads.forEach((client, load) -> rates.put(
                    client,
                    new Rate(
                            load.successes() - requireNonNull(before.get(client)),
                            load.failures(),
                            simulation.nowMillis() - startMillis)));
            context.world.trace().note("clients", rates.toString());
            return rates;
        };
    }

    private void runChecking(int millis) {
        for (int passed = 0; passed < millis; passed += CHECK_MILLIS) {
            simulation.run(CHECK_MILLIS);
            context.censorship
                    .overdue(simulation.nowMillis(), CENSORED_TIMEOUTS * context.setup.timeoutMillis)
                    .or(() -> context.leaders.tooManyDeposed(attackers.faultyReplicas()))
                    .ifPresent(this::fail);
        }
    }

    private void fail(String reason) {
        simulation.fail(reason + ", with the attacks " + attacks);
    }
}
