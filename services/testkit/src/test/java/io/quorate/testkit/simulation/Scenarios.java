package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Gives a scenario its cluster, and prints the trace if it fails. */
abstract class Scenarios {
    Simulation cluster;

    @RegisterExtension
    final TestExecutionExceptionHandler printTrace = (context, failure) -> {
        if (cluster != null) {
            cluster.trace().lines(Integer.getInteger("messages", 100)).forEach(System.out::println);
        }
        throw failure;
    };

    void format(Setup setup) {
        cluster = new Simulation(Long.getLong("seed", 1), setup);
    }

    void start(Setup setup) {
        format(setup);
        cluster.startAll();
    }

    SimulatedReplica replica(int id) {
        return cluster.replica(id);
    }

    long regency(int id) {
        return replica(id).status().regency();
    }

    static void succeeds(Attempt attempt) {
        assertThat(attempt.failure()).isNull();
        assertThat(attempt.isDone()).isTrue();
    }

    static void commands(SimulatedClient client, int count) {
        for (int i = 0; i < count; i++) {
            succeeds(client.call(Job.COMMAND));
        }
    }
}
