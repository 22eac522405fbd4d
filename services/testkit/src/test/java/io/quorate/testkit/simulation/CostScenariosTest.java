package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Service;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import io.quorate.testkit.simulation.service.CostChargingService;
import io.quorate.testkit.simulation.world.SimulatedLane;
import io.quorate.testkit.simulation.world.SimulatedWorld;
import io.quorate.testkit.simulation.world.WorkCost;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that work takes simulated time. If it did not, no simulated attack could slow anybody down. */
class CostScenariosTest extends ScenarioTestBase {
    private long millisOf(SimulatedClient client, CallSpec spec) {
        long startMillis = cluster.nowMillis();
        succeeds(client.call(spec));
        return cluster.nowMillis() - startMillis;
    }

    private SimulatedClient startWithByteWeight(int weight) {
        SimulationSetup setup = new SimulationSetup();
        setup.byteWeight = weight;
        start(setup);
        SimulatedClient client = cluster.newClient();
        commands(client, 1);
        return client;
    }

    @Test
    void aLaneBeginsItsNextTaskWhenTheLastOnesWorkIsOver() {
        SimulatedWorld world = new SimulatedWorld(1, false);
        SimulatedLane busy = new SimulatedLane(world, "busy", () -> 1);
        SimulatedLane other = new SimulatedLane(world, "other", () -> 1);
        Map<String, Long> micros = new HashMap<>();
        busy.execute(() -> {
            world.spend(WorkCost.VERIFY, 0);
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

        assertThat(millisOf(client, CallSpec.COMMAND)).isLessThan(30);
        assertThat(millisOf(client, CallSpec.COMMAND.sized(100_000, 0))).isGreaterThan(50);
        assertThat(millisOf(client, CallSpec.COMMAND.sized(0, 100_000))).isGreaterThan(35);
    }

    @Test
    void anAuditTakesTheTimeOfTheResultsThatAreKept() {
        SimulatedClient client = startWithByteWeight(100);
        succeeds(cluster.newClient().call(CallSpec.COMMAND.sized(0, 1_000_000)));

        assertThat(millisOf(client, CallSpec.of(RequestKind.AUDIT)) + millisOf(client, CallSpec.COMMAND))
                .isGreaterThan(250);
    }

    @Test
    void theMeteredServicePassesOnEveryMethod() {
        assertThat(Stream.of(CostChargingService.class.getDeclaredMethods()).map(Method::getName))
                .containsAll(Stream.of(Service.class.getMethods())
                        .map(Method::getName)
                        .toList());
    }
}
