package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Service;
import io.quorate.chain.Operation;
import io.quorate.testkit.simulation.world.Cost;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.World;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that work takes simulated time. If it did not, no simulated attack could slow anybody down. */
class CostScenariosTest extends Scenarios {
    private long millisOf(SimulatedClient client, Job job) {
        long startMillis = cluster.nowMillis();
        succeeds(client.call(job));
        return cluster.nowMillis() - startMillis;
    }

    private SimulatedClient startWithByteWeight(int weight) {
        Setup setup = new Setup();
        setup.byteWeight = weight;
        start(setup);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        return client;
    }

    @Test
    void aLaneBeginsItsNextTaskWhenTheLastOnesWorkIsOver() {
        World world = new World(1, false);
        SimulatedLane busy = new SimulatedLane(world, "busy", () -> 1);
        SimulatedLane other = new SimulatedLane(world, "other", () -> 1);
        Map<String, Long> micros = new HashMap<>();
        busy.execute(() -> {
            world.spend(Cost.VERIFY, 0);
            micros.put("own clock", world.schedule().taskMicros());
            other.execute(() -> micros.put("other lane", world.schedule().taskMicros()));
        });
        busy.execute(() -> micros.put("next task", world.schedule().taskMicros()));

        world.schedule().run(1);

        assertThat(micros).isEqualTo(Map.of("own clock", 84L, "other lane", 2L, "next task", 85L));
    }

    @Test
    void largeRequestsAndLargeResultsTakeLonger() {
        SimulatedClient client = startWithByteWeight(100);

        assertThat(millisOf(client, Job.COMMAND)).isLessThan(30);
        assertThat(millisOf(client, Job.COMMAND.sized(100_000, 0))).isGreaterThan(50);
        assertThat(millisOf(client, Job.COMMAND.sized(0, 100_000))).isGreaterThan(35);
    }

    @Test
    void anAuditTakesTheTimeOfTheResultsThatAreKept() {
        SimulatedClient client = startWithByteWeight(100);
        succeeds(cluster.newClient().call(Job.COMMAND.sized(0, 1_000_000)));

        assertThat(millisOf(client, Job.of(Operation.AUDIT)) + millisOf(client, Job.COMMAND))
                .isGreaterThan(250);
    }

    @Test
    void theMeteredServicePassesOnEveryMethod() {
        assertThat(Stream.of(MeteredService.class.getDeclaredMethods()).map(Method::getName))
                .containsAll(Stream.of(Service.class.getMethods())
                        .map(Method::getName)
                        .toList());
    }
}
