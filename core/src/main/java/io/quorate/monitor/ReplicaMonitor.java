package io.quorate.monitor;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quorate.host.CountedEvent;
import io.quorate.host.MetricsProbe;
import io.quorate.host.ReplicaClock;
import io.quorate.identity.PartyIdentity;
import io.quorate.membership.View;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.node.ReplicaNode;
import io.quorate.ordering.OrderingStatus;
import io.quorate.storage.Storage;
import io.quorate.text.UntrustedText;
import io.quorate.transport.WebServer.Page;
import io.quorate.transport.WebServer.Route;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one replica's metrics, health checks and status page.
 *
 * <p>The ordering thread takes a {@link StatusSample sample} of the replica's state every 200 ms. Gauges and HTTP requests
 * read only the latest sample, so they never wait for the replica or slow it down.
 */
public final class ReplicaMonitor implements AutoCloseable {
    private static final long SAMPLE_MILLIS = 200;

    /**
     * {@code /live} fails once there has been no sample for this long. It is far longer than a pause for garbage
     * collection, because whoever asks will kill the process.
     */
    private static final long STUCK_MILLIS = 30_000;

    private static final int CLUSTER_CHARS = 8;
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    private final ReplicaClock clock;
    private final String cluster;
    private final @Nullable PrometheusMeterRegistry prometheus;
    private final CompositeMeterRegistry registries = new CompositeMeterRegistry();
    private final ReplicaMeters meters;
    private final ReadinessCheck readiness = new ReadinessCheck();
    private final ThroughputHistory rates;

    private volatile StatusSample sample;
    private volatile long sampleMillis = Long.MIN_VALUE;

    /**
     * Registers the meters.
     *
     * @param served whether an HTTP server will serve {@link #routes}; if not, no Prometheus registry is made
     * @param embedders the application's own registry, if it has given one
     */
    public ReplicaMonitor(
            PartyIdentity identity, int self, ReplicaClock clock, boolean served, @Nullable MeterRegistry embedders) {
        this.clock = clock;
        cluster = identity.genesis().id().toHex().substring(0, CLUSTER_CHARS);
        sample = StatusSample.starting(self, identity.view());
        rates = new ThroughputHistory(clock.monotonicMillis());
        prometheus = served ? new PrometheusMeterRegistry(PrometheusConfig.DEFAULT) : null;
        if (prometheus != null) {
            registries.add(prometheus);
        }
        if (embedders != null) {
            registries.add(embedders);
        }
        meters = new ReplicaMeters(registries, Tags.of("cluster", cluster, "replica", Integer.toString(self)));
        double expirySeconds = (double) identity.expiry().getEpochSecond();
        gauge("certificate.expiry.timestamp.seconds", "When its certificate expires", () -> expirySeconds);
        addGauges();
    }

    private void addGauges() {
        meters.total(
                "reads",
                "Reads that were answered without ordering",
                () -> sample.gauges().reads());
        gauge("ready", "1 if /ready says yes", () -> objection().isEmpty() ? 1 : 0);
        gauge("view", "The number of the newest view", () -> sample.view().number());
        gauge(
                "regency",
                "Leaders that were replaced in its view",
                () -> sample.status().regency());
        gauge("leader", "The leader's id", () -> sample.leader());
        gauge(
                "decided",
                "The last instance that it has decided",
                () -> sample.status().decided());
        gauge(
                "executed",
                "The last instance that it has executed",
                () -> sample.status().executed());
        gauge("lag", "Instances that the group has decided and it has not executed", () -> sample.lag());
        gauge(
                "peers",
                "Other replicas that it hears",
                () -> sample.peers().stream()
                        .filter(peer -> peer.standing() != null)
                        .count());
        gauge(
                "clients",
                "Connections of clients",
                () -> sample.gauges().orderingStatus().clients());
        gauge(
                "sessions",
                "Open sessions",
                () -> sample.gauges().orderingStatus().sessions());
        gauge(
                "memory.used.bytes",
                "What the service counts as in use",
                () -> condition().usedBytes());
        gauge(
                "memory.budget.bytes",
                "What the service's state may take",
                () -> condition().budgetBytes());
        gauge(
                "memory.heap.bytes",
                "The heap that it announces",
                () -> condition().heapBytes());
        gauge(
                "memory.agreed.heap.bytes",
                "The heap that the budget follows",
                () -> condition().agreedHeapBytes());
        gauge(
                "clock.lead.seconds",
                "How far agreed time is ahead of the date",
                () -> condition().leadMillis() / 1e3);
        gauge(
                "clock.skipped.seconds",
                "Agreed time that passed in shutdowns and forward jumps",
                () -> condition().skippedMillis() / 1e3);
        gauge("warnings", "Warnings in its status", () -> condition().warnings().size());
        queue("pending", () -> sample.gauges().orderingStatus().pendingBytes());
        queue("log", () -> sample.gauges().logQueueBytes());
        queue("execution", () -> sample.gauges().executionQueueBytes());
        queue("archive", () -> sample.gauges().archiveQueueBytes());
    }

    private MemoryAndClockStatus condition() {
        return sample.status().condition();
    }

    private void gauge(String name, String meaning, DoubleSupplier value) {
        meters.gauge(name, meaning, Tags.empty(), value);
    }

    private void queue(String name, DoubleSupplier bytes) {
        meters.gauge("queue.bytes", "What waits in a queue", Tags.of("queue", name), bytes);
    }

    public MetricsProbe probe() {
        return meters;
    }

    public void count(CountedEvent event) {
        meters.count(event);
    }

    public Storage timing(Storage storage) {
        return new SyncTimingStorage(storage, meters::onSynced);
    }

    /** Takes a sample if one is due. Only the ordering thread may call this. */
    public void onTick(ReplicaNode node, View view) {
        long nowMillis = clock.monotonicMillis();
        if (nowMillis < sampleMillis + SAMPLE_MILLIS) {
            return;
        }
        StatusSample taken = new StatusSample(sample.self(), view, node.status(), node.gauges());
        sample = taken;
        sampleMillis = nowMillis;
        readiness.onSample(taken, nowMillis);
        rates.onTotals(nowMillis, meters.requests(), taken.gauges().reads());
        meters.expectOnly(
                taken.peers().stream().map(OrderingStatus.PeerReport::id).toList());
    }

    public Map<String, Route> routes() {
        return Map.of(
                "/",
                        parameters -> new Page(
                                200, StatusPage.TYPE, StatusPage.of(cluster, sample, objection(), rates.points())),
                "/metrics", parameters -> new Page(200, PROMETHEUS, prometheus == null ? "" : prometheus.scrape()),
                "/live", parameters -> live(),
                "/ready", parameters -> verdict("ready", objection()));
    }

    private String objection() {
        return readiness.objection(clock.monotonicMillis());
    }

    /**
     * A replica that has not yet taken its first sample counts as live. Reading its files may take any time, and
     * killing it would only make it begin again.
     */
    private Page live() {
        long lastMillis = sampleMillis;
        boolean stuck = lastMillis != Long.MIN_VALUE && clock.monotonicMillis() - lastMillis > STUCK_MILLIS;
        return verdict("live", stuck ? "its ordering thread has been stuck for over 30 s" : "");
    }

    private static Page verdict(String word, String objection) {
        return objection.isEmpty()
                ? new Page(200, word + "\n")
                : new Page(503, "not " + word + ": " + UntrustedText.printable(objection) + "\n");
    }

    /** Removes the replica's meters from the application's registry, and leaves that registry open. */
    @Override
    public void close() {
        registries.clear();
        List.copyOf(registries.getRegistries()).forEach(registries::remove);
        if (prometheus != null) {
            prometheus.close();
        }
    }
}
