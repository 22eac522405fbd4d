package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Open;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.message.ClientMessage;
import io.quorate.message.Content;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage;
import io.quorate.message.Result;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.List;

/**
 * Sends clients false results, false sessions and false reports of expiry, often before any correct replica can answer.
 * Two such liars forge the same replies, so that they back each other up.
 */
final class ReplyForger implements Liar {
    private final Means means;
    private final double rate;

    ReplyForger(Means means, double rate) {
        this.means = means;
        this.rate = rate;
    }

    @Override
    public boolean admit(Envelope incoming) {
        if (incoming.message() instanceof ClientMessage.Submit submit && means.chance(rate)) {
            if (submit.bundle() instanceof Requests requests) {
                tell(
                        incoming.from(),
                        switch (means.random().nextInt(4)) {
                            case 0 -> new ReplyMessage.Expired(requests.session());
                            case 1 -> reply(requests, new byte[0]);
                            default -> reply(requests, new Result(Result.Outcome.OK, new byte[16]).toBytes());
                        });
            } else if (submit.bundle() instanceof Open open) {
                tell(incoming.from(), new ReplyMessage.Opened(open.claim(), new SessionId(Integer.MAX_VALUE, 1)));
            }
        }
        return true;
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        if (outgoing.message() instanceof ReplyMessage.Reply reply && means.chance(rate)) {
            tell(
                    outgoing.to(),
                    new ReplyMessage.Reply(reply.session(), reply.number(), reply.first(), falsify(reply.content())));
        } else if (outgoing.message() instanceof ReplyMessage.Tentative real && means.chance(rate)) {
            Subject cast = real.accept();
            // A true result that claims another regency or view might be counted with the replies that really belong
            // there.
            Subject claimed = new Subject(
                    cast.kind(),
                    cast.view() + (means.chance(0.2) ? 1 : 0),
                    Math.max(0, cast.regency() + means.random().nextInt(-1, 2)),
                    cast.instance(),
                    cast.digest());
            Content content = claimed.equals(cast) ? falsify(real.content()) : real.content();
            tell(outgoing.to(), new ReplyMessage.Tentative(claimed, real.session(), real.number(), content));
        } else if (outgoing.message() instanceof ReplyMessage.LateReply late && means.chance(rate)) {
            tell(outgoing.to(), new ReplyMessage.LateReply(late.session(), late.slot(), falsify(late.content())));
        } else if (outgoing.message() instanceof ReplyMessage.Answers real && means.chance(rate)) {
            List<Content> answers =
                    real.contents().stream().map(ReplyForger::falsify).toList();
            tell(outgoing.to(), ReplyMessage.Answers.of(real.id(), real.first(), answers));
        } else {
            return List.of(outgoing.message());
        }
        return List.of();
    }

    private void tell(int client, Message lie) {
        means.send(client, lie);
        means.count(Lie.FORGED_REPLY);
    }

    private static Message reply(Requests requests, byte[] results) {
        return new ReplyMessage.Reply(requests.session(), requests.number(), 0, new Content.Whole(results));
    }

    private static Content falsify(Content real) {
        if (real instanceof Content.Whole whole && whole.bytes().length > 0) {
            byte[] bytes = whole.bytes().clone();
            bytes[bytes.length - 1] ^= 1;
            return new Content.Whole(bytes);
        }
        return new Content.Digested(Digest.ZERO);
    }
}
