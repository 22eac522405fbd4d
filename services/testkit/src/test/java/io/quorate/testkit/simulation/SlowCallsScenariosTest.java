package io.quorate.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** While nobody else calls, one identity queues seconds of slow calls that are not ordered. Then others arrive. */
class SlowCallsScenariosTest extends Scenarios {
    private static final int CALLS = 250;
    private static final Job SLOW = Job.READ.taking(20);

    @Test
    void slowReadsHoldUpNoOtherIdentity() {
        holdUpNobody(caller -> caller.read(replica(0), SLOW), ReplyMessage.Answers.class);
    }

    @Test
    void slowDirectCallsHoldUpNoOtherIdentity() {
        Job blocking = SLOW.ending(Job.Ending.BLOCKS);
        holdUpNobody(caller -> caller.call(replica(0), blocking), ReplyMessage.DirectReply.class);
    }

    private void holdUpNobody(Consumer<LoneCaller> slowCall, Class<? extends Message> answer) {
        Setup setup = new Setup().members(FaultModel.CRASH, 0);
        setup.measured = true;
        start(setup);
        SimulatedClient writer = cluster.newClient();
        LoneCaller greedy = new LoneCaller(cluster.stage, "greedy");
        LoneCaller modest = new LoneCaller(cluster.stage, "modest");
        commands(writer, 1);
        cluster.run(2000);

        // The calls wait for this command, and so are all ready at one moment.
        writer.submit(Job.COMMAND.taking(100));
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
