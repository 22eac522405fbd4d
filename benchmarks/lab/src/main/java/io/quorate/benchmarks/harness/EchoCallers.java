package io.quorate.benchmarks.harness;

import io.quorate.Client;
import io.quorate.benchmarks.EchoService;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Correct clients that keep a fixed number of echo commands in flight, and record when each completes. They are the
 * load whose throughput is measured while another party misbehaves.
 */
public final class EchoCallers implements AutoCloseable {
    /** Delays the next call after a failure. A call can fail at once, and its caller would otherwise spin. */
    private static final Executor AFTER_FAILURE = CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS);

    private final ThroughputTimeline timeline = new ThroughputTimeline(ExperimentClock.millis());
    private final AtomicLong failures = new AtomicLong();
    private final AtomicReference<String> firstFailure = new AtomicReference<>("");
    private final List<Client> clients;
    private final byte[] command;
    private final int resultBytes;
    private volatile boolean stopping;

    /** Starts the calls, which are shared among the clients. The clients are closed with this object. */
    public EchoCallers(List<Client> clients, int inFlight, int requestBytes, int resultBytes) {
        this.clients = clients;
        this.command = EchoService.request(requestBytes, resultBytes);
        this.resultBytes = resultBytes;
        for (int i = 0; i < inFlight; i++) {
            call(clients.get(i % clients.size()));
        }
    }

    public ThroughputTimeline timeline() {
        return timeline;
    }

    /** The calls that ended without their result: refused, timed out, or executed with the result lost. */
    public long failures() {
        return failures.get();
    }

    /** Describes the first failure, or returns an empty string if no call has failed. */
    public String firstFailure() {
        return String.valueOf(firstFailure.get());
    }

    @Override
    public void close() {
        stopping = true;
        clients.forEach(Client::close);
    }

    private void call(Client client) {
        var unused = client.submit(command).whenComplete((result, failure) -> {
            if (stopping) {
                return;
            }
            if (failure == null && result.length == resultBytes) {
                timeline.add(ExperimentClock.millis());
                call(client);
            } else {
                failures.incrementAndGet();
                firstFailure.compareAndSet(
                        "", failure == null ? "A result had " + result.length + " bytes." : failure.toString());
                AFTER_FAILURE.execute(() -> call(client));
            }
        });
    }
}
