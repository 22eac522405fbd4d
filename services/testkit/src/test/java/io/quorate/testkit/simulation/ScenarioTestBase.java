package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulatedReplica;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * The base of the scripted scenarios. It creates a scenario's simulated cluster, and prints the trace if the scenario
 * fails.
 */
abstract class ScenarioTestBase {
    Simulation cluster;

    @RegisterExtension
    final TestExecutionExceptionHandler printTrace = (context, failure) -> {
        if (cluster != null) {
            cluster.trace().lines(Integer.getInteger("messages", 100)).forEach(System.out::println);
        }
        throw failure;
    };

    void format(SimulationSetup setup) {
        cluster = new Simulation(Long.getLong("seed", 1), setup);
    }

    void start(SimulationSetup setup) {
        format(setup);
        cluster.startAll();
    }

    SimulatedReplica replica(int id) {
        return cluster.replica(id);
    }

    long regency(int id) {
        return replica(id).status().regency();
    }

    /** Restarts the leader, and waits until it is in a later regency. */
    void depose(int leader) {
        long before = regency(leader);
        replica(leader).kill();
        cluster.run(100);
        replica(leader).start();
        cluster.await("the next regency begins", () -> replica(leader).isVoting() && regency(leader) > before);
    }

    /** A list that collects these messages as they are sent. */
    <M extends Message> List<M> watch(Class<M> type, Predicate<SentMessage> matches) {
        List<M> seen = new ArrayList<>();
        cluster.network().drop(sent -> {
            if (sent.is(type) && matches.test(sent)) {
                seen.add(type.cast(sent.message()));
            }
            return false;
        });
        return seen;
    }

    /** Makes a replica lie, by changing each message that it sends. */
    void rewriteAt(int id, UnaryOperator<Message> change) {
        replica(id).lie(tools -> new Liar() {
            @Override
            public List<Message> rewrite(SentMessage outgoing) {
                return List.of(change.apply(outgoing.message()));
            }
        });
    }

    static void succeeds(CallOutcome outcome) {
        assertThat(outcome.failure()).isNull();
        assertThat(outcome.isDone()).isTrue();
    }

    static void commands(SimulatedClient client, int count) {
        for (int i = 0; i < count; i++) {
            succeeds(client.call(CallSpec.COMMAND));
        }
    }
}
