package io.quorate.monitor;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.Bundle;
import io.quorate.protocol.batch.RequestBundle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;

/**
 * The counters, timers and histograms that a replica updates as it works. They are updated once for a batch or a bundle
 * and never for each request, which keeps their cost off the hot path.
 */
final class ReplicaMeters implements MetricsProbe {
    /** The histogram buckets of every timer. They range from a fast disk's sync to the checkpoint of a large state. */
    private static final Duration[] TIME_BUCKETS = LongStream.of(
                    100,
                    300,
                    1_000,
                    3_000,
                    10_000,
                    30_000,
                    100_000,
                    300_000,
                    1_000_000,
                    3_000_000,
                    10_000_000,
                    30_000_000)
            .mapToObj(micros -> Duration.ofNanos(1000 * micros))
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Tags tags;
    private final Map<CountedEvent, Counter> events = new EnumMap<>(CountedEvent.class);
    private final Map<Integer, Counter> rejections = new ConcurrentHashMap<>();
    private final Timer[] stages;
    private final long[] begunNanos = new long[Stage.values().length];
    private final Timer ordering;
    private final Timer syncs;
    private final DistributionSummary batchRequests;
    private final DistributionSummary batchBytes;

    /** Keeps the counters' suppliers from being collected, because Micrometer holds them only by weak references. */
    private final List<DoubleSupplier> totals = new ArrayList<>();

    private volatile boolean failed;
    private volatile long requests;
    private volatile long transferReceived;
    private volatile long transferTotal;

    ReplicaMeters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
        stages = new Timer[] {
            timer("agreement", "From this replica's vote for a batch to its decision"),
            timer("execution", "The service's work on one batch"),
            timer("checkpoint", "Taking one checkpoint")
        };
        ordering = timer("ordering", "From the arrival of a client's bundle of requests to its decision");
        syncs = timer("log.sync", "From asking for a sync of the log to its end");
        batchRequests = summary("batch.requests", "Requests in a decided batch", 1, 10, 100, 1e3, 1e4, 1e5);
        batchBytes = summary("batch.bytes", "The size of a decided batch", 1e3, 1e4, 1e5, 1e6, 1e7);
        for (CountedEvent event : CountedEvent.values()) {
            events.put(
                    event,
                    event == CountedEvent.NEW_REGENCY
                            ? counter("leader.changes", "Leaders that were replaced", Tags.empty())
                            : counter(
                                    "events",
                                    "Whatever is rare, or a sign of trouble",
                                    Tags.of("event", wordFor(event))));
        }
        total("requests", "Requests that were decided", () -> requests);
        gauge(
                "transfer.received.bytes",
                "What has come of the checkpoint being fetched",
                Tags.empty(),
                () -> transferReceived);
        gauge("transfer.size.bytes", "The size of that checkpoint, or 0", Tags.empty(), () -> transferTotal);
        var unused = rejectionsOf(CLIENTS);
    }

    static String wordFor(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    void count(CountedEvent event) {
        safely(requireNonNull(events.get(event))::increment);
    }

    long requests() {
        return requests;
    }

    /**
     * Keeps a counter of rejected messages for exactly these peers. Each is created at zero, since a counter that
     * appears with its first count shows no increase. Those of former members are removed so that they do not pile up.
     */
    void expectOnly(List<Integer> peers) {
        safely(() -> {
            peers.forEach(this::rejectionsOf);
            for (int id : List.copyOf(rejections.keySet())) {
                if (id != CLIENTS && !peers.contains(id)) {
                    registry.remove(requireNonNull(rejections.remove(id)));
                }
            }
        });
    }

    /**
     * Updates a meter and swallows any failure. The application's registry is the same code on every replica, so a bug
     * in it would otherwise stop them all.
     */
    private void safely(Runnable use) {
        try {
            use.run();
        } catch (RuntimeException e) {
            if (!failed) {
                failed = true;
                LoggerFactory.getLogger(ReplicaMeters.class)
                        .warn("A meter registry has failed; further failures are not logged", e);
            }
        }
    }

    void onSynced(long nanos) {
        safely(() -> syncs.record(nanos, TimeUnit.NANOSECONDS));
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // Each slot is one thread's alone, which a shared map would not be.
    public void begin(Stage stage) {
        begunNanos[stage.ordinal()] = System.nanoTime();
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public void end(Stage stage) {
        int slot = stage.ordinal();
        if (begunNanos[slot] != 0) {
            safely(() -> stages[slot].record(System.nanoTime() - begunNanos[slot], TimeUnit.NANOSECONDS));
            begunNanos[slot] = 0;
        }
    }

    @Override
    @SuppressWarnings({"NonAtomicVolatileUpdate", "EnumOrdinal"}) // Only the ordering thread writes it.
    public void onDecided(Batch batch) {
        // A decision may have been fetched from a peer, and must then not be timed from this replica's last vote.
        begunNanos[Stage.AGREEMENT.ordinal()] = 0;
        long before = requests;
        for (Bundle bundle : batch.bundles()) {
            requests += bundle instanceof RequestBundle some ? some.count() : 0;
        }
        safely(() -> {
            batchRequests.record((double) (requests - before));
            batchBytes.record((double) batch.size());
        });
    }

    @Override
    public void onOrdered(long waitedMillis) {
        safely(() -> ordering.record(waitedMillis, TimeUnit.MILLISECONDS));
    }

    @Override
    public void onRejected(int sender) {
        safely(() -> rejectionsOf(sender).increment());
    }

    @Override
    public void onTransfer(long receivedBytes, long totalBytes) {
        transferReceived = receivedBytes;
        transferTotal = totalBytes;
    }

    void gauge(String name, String meaning, Tags more, DoubleSupplier value) {
        Gauge.builder("quorate." + name, value::getAsDouble)
                .description(meaning)
                .tags(tags.and(more))
                .register(registry);
    }

    void total(String name, String meaning, DoubleSupplier value) {
        totals.add(value);
        FunctionCounter.builder("quorate." + name, value, DoubleSupplier::getAsDouble)
                .description(meaning)
                .tags(tags)
                .register(registry);
    }

    private Counter rejectionsOf(int sender) {
        return rejections.computeIfAbsent(
                sender,
                id -> counter(
                        "rejected",
                        "Messages that were dropped as invalid, by their sender",
                        Tags.of("peer", id == CLIENTS ? "clients" : id.toString())));
    }

    private Counter counter(String name, String meaning, Tags more) {
        return Counter.builder("quorate." + name)
                .description(meaning)
                .tags(tags.and(more))
                .register(registry);
    }

    private Timer timer(String name, String meaning) {
        return Timer.builder("quorate." + name)
                .description(meaning)
                .tags(tags)
                .serviceLevelObjectives(TIME_BUCKETS)
                .register(registry);
    }

    private DistributionSummary summary(String name, String meaning, double... buckets) {
        return DistributionSummary.builder("quorate." + name)
                .description(meaning)
                .tags(tags)
                .serviceLevelObjectives(buckets)
                .register(registry);
    }
}
