package io.quorate.benchmarks.experiments;

import io.quorate.Client;
import io.quorate.benchmarks.EchoService;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Well-behaved clients, each of which keeps a fixed number of echo commands in flight. */
final class EchoCallers implements AutoCloseable {
    private final Timeline timeline = new Timeline(Clock.millis());
    private final AtomicLong failures = new AtomicLong();
    private final List<Client> clients;
    private final byte[] command;
    private volatile boolean stopping;

    /** Takes the clients over, and shares the calls in flight among them. */
    EchoCallers(List<Client> clients, int inFlight, int requestBytes) {
        this.clients = clients;
        this.command = EchoService.request(requestBytes, 0);
        for (int i = 0; i < inFlight; i++) {
            call(clients.get(i % clients.size()));
        }
    }

    Timeline timeline() {
        return timeline;
    }

    /** A caller whose call fails gives up, so failures also show as lost throughput. */
    long failures() {
        return failures.get();
    }

    @Override
    public void close() {
        stopping = true;
        clients.forEach(Client::close);
    }

    private void call(Client client) {
        var unused = client.submit(command).whenComplete((reply, failure) -> {
            if (stopping) {
                return;
            }
            if (failure == null) {
                timeline.add(Clock.millis());
                call(client);
            } else {
                failures.incrementAndGet();
            }
        });
    }
}
