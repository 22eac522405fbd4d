package io.quorate.benchmarks.speed;

import io.quorate.Client;
import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.experiments.Clock;
import io.quorate.benchmarks.experiments.Processes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A cluster of Quorate's replica processes, on which this process generates the load. */
final class Group implements Contender {
    final Processes processes;

    private Group(Processes processes) {
        this.processes = processes;
    }

    /**
     * Creates and starts a cluster.
     *
     * @param init further options of {@code quorate init}
     */
    static Group start(Sitting sitting, String name, String javaOptions, String... init)
            throws IOException, InterruptedException {
        Clock.say("Starting the group '" + name + "'.");
        Processes processes =
                new Processes(sitting.scratch, sitting.out.resolve("logs").resolve(name));
        try {
            List<String> up = new ArrayList<>(List.of("up", "--timeout", "2m", "--base-port"));
            up.add(String.valueOf(Processes.freeBasePort()));
            up.addAll(List.of(init));
            processes.quorate(Processes.javaOptions() + " " + javaOptions, up);
            return new Group(processes);
        } catch (IOException | InterruptedException | RuntimeException e) {
            processes.close();
            throw e;
        }
    }

    static Group echo(Sitting sitting, String name) throws IOException, InterruptedException {
        return start(sitting, name, "", "--service", "echo");
    }

    @Override
    public Sample run(Load load) throws InterruptedException {
        byte[] request = EchoService.request(load.requestBytes(), load.replyBytes());
        return Session.measure(load, () -> {
            Client client = processes.connect();
            return new Session(
                    () -> ThreadLocalRandom.current().nextInt(100) < load.readPercent()
                            ? client.submitQuery(request)
                            : client.submit(request),
                    client::close);
        });
    }

    /** Returns the current regency, which grows by one with each leader change. */
    long regency() {
        try (Client client = processes.connect()) {
            return client.status().regency();
        }
    }

    /** Returns how many checkpoints the first four replicas have taken so far. */
    int checkpoints() throws IOException {
        int count = 0;
        for (int id : Processes.IDS) {
            count += processes.log(id).checkpoints().size();
        }
        return count;
    }

    @Override
    public void close() {
        processes.close();
    }
}
