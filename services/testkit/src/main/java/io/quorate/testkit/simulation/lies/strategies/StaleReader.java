package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.ClientMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;

/**
 * Answers each read at once from the state of the replica that is furthest behind, so that a stale answer gets one more
 * vote.
 */
final class StaleReader implements Liar {
    private final LiarTools tools;

    StaleReader(LiarTools tools) {
        this.tools = tools;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (!(incoming.message() instanceof ClientMessage.Read read)) {
            return true;
        }
        for (int i = 0; i < read.questions().size(); i++) {
            RequestResult stale = new RequestResult(
                    RequestResult.Outcome.OK,
                    tools.stalestAnswer(read.questions().get(i)));
            tools.send(
                    incoming.from(),
                    ReplyMessage.Answers.of(read.id(), i, List.of(new ResultContent.Whole(stale.toBytes()))));
        }
        tools.count(Lie.STALE_READ);
        return false;
    }
}
