package io.quorate.monitor;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.quorate.host.Clock;
import io.quorate.host.Event;
import io.quorate.host.Probe;
import io.quorate.identity.Identity;
import io.quorate.membership.View;
import io.quorate.message.Condition;
import io.quorate.node.ReplicaNode;
import io.quorate.ordering.Outlook;
import io.quorate.settings.Text;
import io.quorate.storage.Storage;
import io.quorate.transport.WebServer.Page;
import io.quorate.transport.WebServer.Route;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one replica's metrics, health checks and status page.
 *
 * <p>The ordering thread takes a {@link Picture sample} of the replica's state every 200 ms. Gauges and HTTP requests
 * read only the latest sample, so they never wait for the replica or slow it down.
 */
public final class Monitor implements AutoCloseable {
    private static final long PICTURE_MILLIS = 200;

    /**
     * {@code /live} fails once there has been no sample for this long. It is far longer than a pause for garbage
     * collection, because whoever asks will kill the process.
     */
    private static final long STUCK_MILLIS = 30_000;

    private static final int CLUSTER_CHARS = 8;
    private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

    private final Clock clock;
    private final String cluster;
    private final @Nullable PrometheusMeterRegistry prometheus;
    private final CompositeMeterRegistry registries = new CompositeMeterRegistry();
    private final Meters meters;
    private final Readiness readiness = new Readiness();
    private final Rates rates;

    private volatile Picture picture;
    private volatile long pictureMillis = Long.MIN_VALUE;

    /**
     * Registers the meters.
     *
     * @param served whether an HTTP server will serve {@link #routes}; if not, no Prometheus registry is made
     * @param embedders the application's own registry, if it has given one
     */
    public Monitor(Identity identity, int self, Clock clock, boolean served, @Nullable MeterRegistry embedders) {
        this.clock = clock;
        cluster = identity.genesis().id().toHex().substring(0, CLUSTER_CHARS);
        picture = Picture.starting(self, identity.view());
        rates = new Rates(clock.monotonicMillis());
        prometheus = served ? new PrometheusMeterRegistry(PrometheusConfig.DEFAULT) : null;
        if (prometheus != null) {
            registries.add(prometheus);
        }
        if (embedders != null) {
            registries.add(embedders);
        }
        meters = new Meters(registries, Tags.of("cluster", cluster, "replica", Integer.toString(self)));
        double expirySeconds = (double) identity.expiry().getEpochSecond();
        gauge("certificate.expiry.timestamp.seconds", "When its certificate expires", () -> expirySeconds);
        addGauges();
    }

    private void addGauges() {
        meters.total(
                "reads",
                "Reads that were answered without ordering",
                () -> picture.vitals().reads());
        gauge("ready", "1 if /ready says yes", () -> objection().isEmpty() ? 1 : 0);
        gauge("view", "The number of the newest view", () -> picture.view().number());
        gauge(
                "regency",
                "Leaders that were replaced in its view",
                () -> picture.status().regency());
        gauge("leader", "The leader's id", () -> picture.leader());
        gauge(
                "decided",
                "The last instance that it has decided",
                () -> picture.status().decided());
        gauge(
                "executed",
                "The last instance that it has executed",
                () -> picture.status().executed());
        gauge("lag", "Instances that the group has decided and it has not executed", () -> picture.lag());
        gauge(
                "peers",
                "Other replicas that it hears",
                () -> picture.peers().stream()
                        .filter(peer -> peer.standing() != null)
                        .count());
        gauge(
                "clients",
                "Connections of clients",
                () -> picture.vitals().outlook().clients());
        gauge("sessions", "Open sessions", () -> picture.vitals().outlook().sessions());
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
        queue("pending", () -> picture.vitals().outlook().pendingBytes());
        queue("log", () -> picture.vitals().logQueueBytes());
        queue("execution", () -> picture.vitals().executionQueueBytes());
        queue("archive", () -> picture.vitals().archiveQueueBytes());
    }

    private Condition condition() {
        return picture.status().condition();
    }

    private void gauge(String name, String meaning, DoubleSupplier value) {
        meters.gauge(name, meaning, Tags.empty(), value);
    }

    private void queue(String name, DoubleSupplier bytes) {
        meters.gauge("queue.bytes", "What waits in a queue", Tags.of("queue", name), bytes);
    }

    public Probe probe() {
        return meters;
    }

    public void count(Event event) {
        meters.count(event);
    }

    public Storage timing(Storage storage) {
        return new TimedStorage(storage, meters::onSynced);
    }

    /** Takes a sample if one is due. Only the ordering thread may call this. */
    public void onTick(ReplicaNode node, View view) {
        long nowMillis = clock.monotonicMillis();
        if (nowMillis < pictureMillis + PICTURE_MILLIS) {
            return;
        }
        Picture taken = new Picture(picture.self(), view, node.status(), node.vitals());
        picture = taken;
        pictureMillis = nowMillis;
        readiness.onPicture(taken, nowMillis);
        rates.onTotals(nowMillis, meters.requests(), taken.vitals().reads());
        meters.expectOnly(taken.peers().stream().map(Outlook.Sighting::id).toList());
    }

    public Map<String, Route> routes() {
        return Map.of(
                "/",
                        parameters -> new Page(
                                200, StatusPage.TYPE, StatusPage.of(cluster, picture, objection(), rates.points())),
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
        long lastMillis = pictureMillis;
        boolean stuck = lastMillis != Long.MIN_VALUE && clock.monotonicMillis() - lastMillis > STUCK_MILLIS;
        return verdict("live", stuck ? "its ordering thread has been stuck for over 30 s" : "");
    }

    private static Page verdict(String word, String objection) {
        return objection.isEmpty()
                ? new Page(200, word + "\n")
                : new Page(503, "not " + word + ": " + Text.printable(objection) + "\n");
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
