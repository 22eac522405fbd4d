package io.quorate.testkit.simulation.lies;

import io.quorate.message.Message;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.ArrayList;
import java.util.List;

/**
 * Combines several liars in one replica. Each works on the messages that the one before it lets through. {@link #of}
 * makes the liar for each kind of {@link Lie}.
 */
public record Liars(List<Liar> each) implements Liar {
    /**
     * Makes the liar that tells one kind of lie.
     *
     * @param rate the share of its opportunities at which it lies, from 0 to 1
     */
    public static Liar of(Lie lie, Means means, double rate) {
        return switch (lie) {
            case EQUIVOCATION -> new FalseProposer(means, lie, Math.max(rate, 0.5), means::somePeers);
            case REPEATED_REQUEST, FORGED_REQUEST, BROKEN_BATCH -> new FalseProposer(means, lie, rate, means::peers);
            case FORGED_SYNC ->
                new Liars(List.of(new SyncForger(means, rate), new FalseProposer(means, lie, 1, means::peers)));
            case FALSE_STOPDATA -> new StopDataForger(means);
            case DOUBLE_VOTE -> new DoubleVoter(means);
            case SILENCE -> new Silence(means);
            case MUTATION -> new Mutator(means, rate / 2);
            case MIXED_EVIDENCE -> new EvidenceForger(means, rate);
            case FORGED_REPLY -> new ReplyForger(means, rate);
            case STALE_READ -> new StaleReader(means);
            case FORGED_CHECKPOINT -> new CheckpointForger(means);
            case FALSE_POSITION -> new PositionForger(means, rate);
            case CENSORSHIP -> new Censor(means);
            case SLOW_LEADER -> new SlowLeader(means, means.random().nextDouble(0.5, 0.95));
            case FALSE_ACCUSATION -> new Slanderer(means, rate);
            case FORGED_VIEW -> new ViewForger(means, rate);
            case FLOOD -> new Flooder(means);
            case STALLED_TIMERS -> new Liars(List.of(new Censor(means), new TimerStaller(means)));
            case FUTURE_VOTES -> new FutureVoter(means);
            case BATCH_FETCHES, REPEATED_POSITIONS -> new Questioner(means, lie, (int) (rate * Questioner.MOST));
            case REPLAY, FALSE_COMPLAINT, NEEDLESS_REJOIN, FALSE_CLOCK -> new Heckler(means, lie, rate);
            case TWINS -> throw new IllegalArgumentException("Twins need a second machine, which no liar can make");
        };
    }

    @Override
    public List<Message> rewrite(Envelope outgoing) {
        List<Message> messages = List.of(outgoing.message());
        for (Liar liar : each) {
            List<Message> rewritten = new ArrayList<>();
            messages.forEach(
                    message -> rewritten.addAll(liar.rewrite(new Envelope(outgoing.from(), outgoing.to(), message))));
            messages = rewritten;
        }
        return messages;
    }

    @Override
    public boolean admit(Envelope incoming) {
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
