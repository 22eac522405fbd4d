package io.quorate.client;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.Result;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One read message's questions, each settled by a quorum of matching answers or else handed over to be ordered. */
final class ReadFlight {
    private final List<Call> calls;
    private final @Nullable Tally[] tallies;
    private final Group group;
    private final int replierPlace;
    private final Consumer<Call> order;

    /** Replicas that were asked and have neither declined nor gone. */
    private final Set<Integer> asked;

    final long sentMillis;
    private int left;
    private long resultBytes;
    private boolean waitedForReplier;

    ReadFlight(List<Call> calls, Group group, long sentMillis, Consumer<Call> order) {
        this.calls = calls;
        this.group = group;
        this.sentMillis = sentMillis;
        this.order = order;
        replierPlace = group.view().indexOf(group.replier());
        asked = new HashSet<>(group.ready());
        tallies = new Tally[calls.size()];
        Arrays.setAll(tallies, index -> Tally.ofQuorum(group.view()));
        left = calls.size();
    }

    boolean isComplete() {
        return left == 0;
    }

    int size() {
        return calls.size();
    }

    long resultBytes() {
        return resultBytes;
    }

    void onAnswers(int replica, Answers answers, long nowMillis) {
        if (answers.answers().isEmpty()) {
            onGone(replica);
        }
        int place = group.view().indexOf(replica);

        int count = Math.min(answers.answers().size(), tallies.length - answers.first());
        for (int i = 0; i < count; i++) {
            int index = answers.first() + i;
            Tally tally = tallies[index];
            if (tally != null) {
                tally.add(place, answers.answers().get(i));
                if (tally.hasHeardQuorum()) {
                    settle(index, tally, nowMillis);
                }
            }
        }
    }

    private void settle(int index, Tally tally, long nowMillis) {
        byte[] agreed = tally.agreed();
        if (agreed == null) {
            // The rest might yet make a match, but one of them may be paused: only the replier's bytes are awaited.
            if (tally.hasWordOf(replierPlace) || tally.agreeing().isEmpty()) {
                giveUp(index);
            } else if (Distance.isLong(nowMillis - sentMillis)) {
                group.preferReplier(tally.agreeing());
            }
            return;
        }
        try {
            calls.get(index).end(Source.whole(agreed, Result::decode));
            resultBytes += agreed.length;
            tallies[index] = null;
            left--;
        } catch (MalformedException e) {
            giveUp(index);
        }
    }

    void onGone(int replica) {
        asked.remove(replica);
        if (!group.quorum().reachedBy(asked)) {
            giveUp();
        }
    }

    void onTick(long nowMillis) {
        List<Integer> agreeing = List.of();
        for (int i = 0; i < tallies.length; i++) {
            Tally tally = tallies[i];
            if (tally != null) {
                calls.get(i).expire(nowMillis, false, group);
                agreeing = agreeing.isEmpty() ? tally.agreeing() : agreeing;
            }
        }
        if (!agreeing.isEmpty() && waitedForReplier) {
            group.replaceReplier(agreeing);
            giveUp();
        }
        waitedForReplier = !agreeing.isEmpty();
    }

    void giveUp() {
        for (int i = 0; i < tallies.length; i++) {
            if (tallies[i] != null) {
                giveUp(i);
            }
        }
    }

    private void giveUp(int index) {
        tallies[index] = null;
        left--;
        order.accept(calls.get(index));
    }
}
