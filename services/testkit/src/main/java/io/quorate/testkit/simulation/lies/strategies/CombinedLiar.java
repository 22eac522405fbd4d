package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.ArrayList;
import java.util.List;

/**
 * Combines several liars in one replica. Each works on the messages that the one before it lets through. {@link #of}
 * makes the liar for each kind of {@link Lie}.
 */
public record CombinedLiar(List<Liar> each) implements Liar {
    /**
     * Makes the liar that tells one kind of lie.
     *
     * @param rate the share of its opportunities at which it lies, from 0 to 1
     */
    public static Liar of(Lie lie, LiarTools tools, double rate) {
        return switch (lie) {
            case EQUIVOCATION -> new FalseProposer(tools, lie, Math.max(rate, 0.5), tools::somePeers);
            case REPEATED_REQUEST, FORGED_REQUEST, BROKEN_BATCH -> new FalseProposer(tools, lie, rate, tools::peers);
            case FORGED_SYNC ->
                new CombinedLiar(List.of(new SyncForger(tools, rate), new FalseProposer(tools, lie, 1, tools::peers)));
            case FALSE_STOPDATA -> new StopDataForger(tools);
            case DOUBLE_VOTE -> new DoubleVoter(tools);
            case SILENCE -> new MessageWithholder(tools);
            case MUTATION -> new MessageCorrupter(tools, rate / 2);
            case MIXED_EVIDENCE -> new CertificateForger(tools, rate);
            case FORGED_REPLY -> new ReplyForger(tools, rate);
            case STALE_READ -> new StaleReader(tools);
            case FORGED_CHECKPOINT -> new CheckpointForger(tools);
            case FALSE_POSITION -> new ProgressForger(tools, rate);
            case CENSORSHIP -> new CensoringLiar(tools);
            case SLOW_LEADER -> new ProposalDelayer(tools, tools.random().nextDouble(0.5, 0.95));
            case FALSE_ACCUSATION -> new FalseAccuser(tools, rate);
            case FORGED_VIEW -> new ViewForger(tools, rate);
            case FLOOD -> new PeerFlooder(tools);
            case STALLED_TIMERS -> new CombinedLiar(List.of(new CensoringLiar(tools), new TimerStaller(tools)));
            case FUTURE_VOTES -> new FutureVoter(tools);
            case BATCH_FETCHES, REPEATED_POSITIONS ->
                new BatchRequestFlooder(tools, lie, (int) (rate * BatchRequestFlooder.MOST));
            case REPLAY, FALSE_COMPLAINT, NEEDLESS_REJOIN, FALSE_CLOCK -> new PeriodicLiar(tools, lie, rate);
            case TWINS -> throw new IllegalArgumentException("Twins need a second machine, which no liar can make");
        };
    }

    @Override
    public List<Message> rewrite(SentMessage outgoing) {
        List<Message> messages = List.of(outgoing.message());
        for (Liar liar : each) {
            List<Message> rewritten = new ArrayList<>();
            messages.forEach(message ->
                    rewritten.addAll(liar.rewrite(new SentMessage(outgoing.from(), outgoing.to(), message))));
            messages = rewritten;
        }
        return messages;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        return each.stream().allMatch(liar -> liar.admit(incoming));
    }

    @Override
    public void onLink(int peer, long connection, boolean up) {
        each.forEach(liar -> liar.onLink(peer, connection, up));
    }

    @Override
    public void onTick() {
        each.forEach(Liar::onTick);
    }
}
