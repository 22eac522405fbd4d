package io.quorate.client;

import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.Result;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One unordered read that has been sent, with the answers to its queries so far. Each query is either settled by a
 * quorum of matching answers, or handed over to be ordered. Fewer than a quorum would not do, since they might all have
 * missed a completed write.
 *
 * <p>Usually a quorum sends identical messages, which settles all queries with one comparison. Only otherwise are the
 * answers decoded and counted for each query.
 */
final class ReadFlight {
    private final List<Call> calls;
    private final BitSet open = new BitSet();
    private final @Nullable Tally[] tallies;
    private final Group group;
    private final int replierPlace;
    private final Consumer<Call> order;

    /** The replicas that were asked, and have neither declined nor disconnected. */
    private final Set<Integer> asked;

    /** Each replica's complete message, held until a quorum has answered and the messages can be compared. */
    private final Map<Integer, Answers> uncounted = new LinkedHashMap<>();

    final long sentMillis;
    private boolean counting;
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
        open.set(0, calls.size());
    }

    boolean isComplete() {
        return open.isEmpty();
    }

    int size() {
        return calls.size();
    }

    long resultBytes() {
        return resultBytes;
    }

    void onAnswers(int replica, Answers answers, long nowMillis) {
        if (answers.count() == 0) {
            onGone(replica);
        } else if (!counting && answers.first() == 0 && answers.count() == calls.size()) {
            uncounted.put(replica, answers);
            if (group.quorum().reachedBy(uncounted.keySet())) {
                if (uncounted.values().stream().allMatch(other -> Arrays.equals(other.packed(), answers.packed()))) {
                    answers.forEachResult(this::settle);
                }
                beginCounting(nowMillis);
            }
        } else {
            beginCounting(nowMillis);
            count(replica, answers, nowMillis);
        }
    }

    private void beginCounting(long nowMillis) {
        counting = true;
        uncounted.forEach((replica, answers) -> count(replica, answers, nowMillis));
        uncounted.clear();
    }

    private void count(int replica, Answers answers, long nowMillis) {
        int place = group.view().indexOf(replica);
        List<Content> contents = isComplete() ? List.of() : answers.contents();
        for (int i = 0; i < contents.size(); i++) {
            int index = answers.first() + i;
            if (open.get(index)) {
                Tally tally = tallies[index] == null ? Tally.ofQuorum(group.view()) : tallies[index];
                tallies[index] = tally;
                tally.add(place, contents.get(i));
                if (tally.hasHeardQuorum()) {
                    judge(index, tally, nowMillis);
                }
            }
        }
    }

    private void judge(int index, Tally tally, long nowMillis) {
        byte[] agreed = tally.agreed();
        if (agreed == null) {
            // Later answers might still make a quorum, but their senders may be paused. So the query waits only if a
            // quorum agrees and the replier's full result is all that is missing.
            if (tally.hasWordOf(replierPlace) || tally.agreeing().isEmpty()) {
                giveUp(index);
            } else if (Distance.isLong(nowMillis - sentMillis)) {
                group.preferReplier(tally.agreeing());
            }
            return;
        }
        try {
            settle(Source.whole(agreed, Result::decode), index);
        } catch (MalformedException e) {
            giveUp(index);
        }
    }

    private void settle(Result result, int index) {
        if (open.get(index)) {
            close(index).end(result);
            resultBytes += Result.HEADER_BYTES + result.bytes().length;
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
        for (int i = open.nextSetBit(0); i >= 0; i = open.nextSetBit(i + 1)) {
            calls.get(i).expire(nowMillis, false, group);
            Tally tally = tallies[i];
            agreeing = agreeing.isEmpty() && tally != null ? tally.agreeing() : agreeing;
        }
        if (!agreeing.isEmpty() && waitedForReplier) {
            group.replaceReplier(agreeing);
            giveUp();
        }
        waitedForReplier = !agreeing.isEmpty();
    }

    void giveUp() {
        for (int i = open.nextSetBit(0); i >= 0; i = open.nextSetBit(i + 1)) {
            giveUp(i);
        }
    }

    private void giveUp(int index) {
        order.accept(close(index));
    }

    private Call close(int index) {
        open.clear(index);
        tallies[index] = null;
        return calls.get(index);
    }
}
