package io.quorate.testkit.simulation.lies;

import io.quorate.message.ClientMessage;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage;
import io.quorate.message.Result;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;

/**
 * Answers each read at once from the state of the replica that is furthest behind, so that a stale answer gets one more
 * vote.
 */
final class StaleReader implements Liar {
    private final Means means;

    StaleReader(Means means) {
        this.means = means;
    }

    @Override
    public boolean admit(Envelope incoming) {
        if (!(incoming.message() instanceof ClientMessage.Read read)) {
            return true;
        }
        for (int i = 0; i < read.questions().size(); i++) {
            Result stale = new Result(
                    Result.Outcome.OK, means.stalestAnswer(read.questions().get(i)));
            means.send(
                    incoming.from(),
                    ReplyMessage.Answers.of(read.id(), i, List.of(new Content.Whole(stale.toBytes()))));
        }
        means.count(Lie.STALE_READ);
        return false;
    }
}
