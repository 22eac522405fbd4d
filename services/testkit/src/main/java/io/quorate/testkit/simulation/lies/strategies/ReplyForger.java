package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.List;

/**
 * Sends clients false results, false sessions and false reports of expiry, often before any correct replica can answer.
 * Two such liars forge the same replies, so that they back each other up.
 */
final class ReplyForger implements Liar {
    private final LiarTools tools;
    private final double rate;

    ReplyForger(LiarTools tools, double rate) {
        this.tools = tools;
        this.rate = rate;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        if (incoming.message() instanceof ClientMessage.Submit submit && tools.chance(rate)) {
            if (submit.bundle() instanceof RequestBundle requests) {
                tell(
                        incoming.from(),
                        switch (tools.random().nextInt(4)) {
                            case 0 -> new ReplyMessage.Expired(requests.session());
                            case 1 -> reply(requests, new byte[0]);
                            default ->
                                reply(requests, new RequestResult(RequestResult.Outcome.OK, new byte[16]).toBytes());
                        });
            } else if (submit.bundle() instanceof OpenSessionBundle open) {
                tell(incoming.from(), new ReplyMessage.Opened(open.claim(), new SessionId(Integer.MAX_VALUE, 1)));
            }
        }
        return true;
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        if (outgoing.message() instanceof ReplyMessage.Reply reply && tools.chance(rate)) {
            tell(
                    outgoing.to(),
                    new ReplyMessage.Reply(reply.session(), reply.number(), reply.first(), falsify(reply.content())));
        } else if (outgoing.message() instanceof ReplyMessage.Tentative real && tools.chance(rate)) {
            VoteSubject cast = real.accept();
            // A true result that claims another regency or view might be counted with the replies that really belong
            // there.
            VoteSubject claimed = new VoteSubject(
                    cast.kind(),
                    cast.view() + (tools.chance(0.2) ? 1 : 0),
                    Math.max(0, cast.regency() + tools.random().nextInt(-1, 2)),
                    cast.instance(),
                    cast.digest());
            ResultContent content = claimed.equals(cast) ? falsify(real.content()) : real.content();
            tell(outgoing.to(), new ReplyMessage.Tentative(claimed, real.session(), real.number(), content));
        } else if (outgoing.message() instanceof ReplyMessage.LateReply late && tools.chance(rate)) {
            tell(outgoing.to(), new ReplyMessage.LateReply(late.session(), late.slot(), falsify(late.content())));
        } else if (outgoing.message() instanceof ReplyMessage.Answers real && tools.chance(rate)) {
            List<ResultContent> answers =
                    real.contents().stream().map(ReplyForger::falsify).toList();
            tell(outgoing.to(), ReplyMessage.Answers.of(real.id(), real.first(), answers));
        } else {
            return List.of(outgoing.message());
        }
        return List.of();
    }

    private void tell(int client, Message lie) {
        tools.send(client, lie);
        tools.count(Lie.FORGED_REPLY);
    }

    private static Message reply(RequestBundle requests, byte[] results) {
        return new ReplyMessage.Reply(requests.session(), requests.number(), 0, new ResultContent.Whole(results));
    }

    private static ResultContent falsify(ResultContent real) {
        if (real instanceof ResultContent.Whole whole && whole.bytes().length > 0) {
            byte[] bytes = whole.bytes().clone();
            bytes[bytes.length - 1] ^= 1;
            return new ResultContent.Whole(bytes);
        }
        return new ResultContent.Digested(Digest.ZERO);
    }
}
