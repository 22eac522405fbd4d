package io.quorate.benchmarks.speed;

import io.quorate.Client;
import io.quorate.benchmarks.EchoService;
import io.quorate.benchmarks.harness.ExperimentClock;
import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A cluster of Quorate's replica processes, on which this process generates the load. */
final class QuorateSystem implements BenchmarkedSystem {
    final ProcessCluster processes;

    private QuorateSystem(ProcessCluster processes) {
        this.processes = processes;
    }

    /**
     * Creates and starts a cluster.
     *
     * @param init further options of {@code quorate init}
     */
    static QuorateSystem start(SpeedCommand command, String name, String javaOptions, String... init)
            throws IOException, InterruptedException {
        ExperimentClock.say("Starting the group '" + name + "'.");
        ProcessCluster processes =
                new ProcessCluster(command.scratch, command.out.resolve("logs").resolve(name));
        try {
            List<String> up = new ArrayList<>(List.of("up", "--timeout", "2m", "--base-port"));
            up.add(String.valueOf(ProcessCluster.freeBasePort()));
            up.addAll(List.of(init));
            processes.quorate(ProcessCluster.javaOptions() + " " + javaOptions, up);
            return new QuorateSystem(processes);
        } catch (IOException | InterruptedException | RuntimeException e) {
            processes.close();
            throw e;
        }
    }

    static QuorateSystem echo(SpeedCommand command, String name) throws IOException, InterruptedException {
        return start(command, name, "", "--service", "echo");
    }

    @Override
    public SpeedSample run(LoadSpec load) throws InterruptedException {
        byte[] request = EchoService.request(load.requestBytes(), load.replyBytes());
        return LoadSession.measure(load, () -> {
            Client client = processes.connect();
            return new LoadSession(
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
        for (int id : ProcessCluster.IDS) {
            count += processes.log(id).checkpoints().size();
        }
        return count;
    }

    @Override
    public void close() {
        processes.close();
    }
}
