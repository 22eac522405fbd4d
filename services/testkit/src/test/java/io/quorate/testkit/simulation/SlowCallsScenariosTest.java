package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.testkit.simulation.clients.AdministratorOrderCall;
import io.quorate.testkit.simulation.clients.CallOutcome;
import io.quorate.testkit.simulation.clients.SimulatedClient;
import io.quorate.testkit.simulation.clients.SingleReplicaCaller;
import io.quorate.testkit.simulation.cluster.SimulationSetup;
import io.quorate.testkit.simulation.service.CallSpec;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** One identity gives a replica seconds of slow calls that are not ordered. */
class SlowCallsScenariosTest extends ScenarioTestBase {
    private static final int CALLS = 250;
    private static final CallSpec SLOW = CallSpec.READ.taking(20);
    private static final CallSpec BLOCKING = SLOW.ending(CallSpec.Ending.BLOCKS);

    private SimulatedClient writer;
    private SingleReplicaCaller greedy;

    @Test
    void slowReadsHoldUpNoOtherIdentity() {
        holdUpNobody(caller -> caller.read(replica(0), List.of(SLOW)), ReplyMessage.Answers.class);
    }

    @Test
    void slowDirectCallsHoldUpNoOtherIdentity() {
        holdUpNobody(caller -> caller.call(replica(0), BLOCKING), ReplyMessage.DirectReply.class);
    }

    @Test
    void aReadOfManySlowQuestionsIsGivenUpAfterASecond() {
        startIdle();
        greedy.read(replica(0), Collections.nCopies(CALLS, SLOW));
        cluster.run(20);

        CallOutcome write = writer.submit(CallSpec.COMMAND);
        cluster.run(1500);
        succeeds(write);
    }

    @Test
    void callsThatWaitForTheirShareDoNotPutOffARevocation() {
        startIdle();
        SimulatedClient latecomer = cluster.newClient();
        commands(latecomer, 1);
        writer.keepCalling(CallSpec.COMMAND.taking(5), 0);
        cluster.run(2000);
        greedy.call(replica(0), 5000);
        greedy.call(replica(0), BLOCKING.taking(100));
        greedy.call(replica(0), BLOCKING.taking(4000));
        greedy.call(replica(0), BLOCKING);
        cluster.run(500);
        latecomer.submit(CallSpec.COMMAND); // It waits behind the long call, and so competes all the while.
        cluster.run(4000);
        assertThat(greedy.served(replica(0), ReplyMessage.DirectReply.class))
                .as("the first call is with the service, and the last waits")
                .isEqualTo(2);

        AdministratorOrderCall.order(cluster.context, new IdentityKeyUpdate("greedy", Digest.ZERO), () -> {});
        cluster.run(10_000);
        assertThat(greedy.served(replica(0), ReplyMessage.DirectReply.class)).isEqualTo(2);
        assertThat(greedy.refusals()).isEqualTo(2);
    }

    private void startIdle() {
        SimulationSetup setup = new SimulationSetup().members(FaultModel.CRASH, 0);
        setup.measured = true;
        start(setup);
        writer = cluster.newClient();
        greedy = new SingleReplicaCaller(cluster.context, "greedy");
        commands(writer, 1);
        cluster.run(2000);
    }

    private void holdUpNobody(Consumer<SingleReplicaCaller> slowCall, Class<? extends Message> answer) {
        startIdle();
        SingleReplicaCaller modest = new SingleReplicaCaller(cluster.context, "modest");
        // The calls wait for this command, and so are all ready at one moment.
        writer.submit(CallSpec.COMMAND.taking(100));
        cluster.run(20);
        for (int i = 0; i < CALLS; i++) {
            slowCall.accept(greedy);
        }
        cluster.await("the slow calls begin", () -> greedy.served(replica(0), answer) > 0);
        slowCall.accept(modest);
        commands(writer, 1);
        cluster.await("the other identity is served", () -> modest.served(replica(0), answer) == 1);

        assertThat(greedy.served(replica(0), answer)).isLessThan(CALLS / 5);
        cluster.await("all slow calls are served", () -> greedy.served(replica(0), answer) == CALLS);
    }
}
