package io.quorate.client;

import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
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
final class InFlightRead {
    private final List<ClientCall> calls;
    private final BitSet open = new BitSet();
    private final @Nullable ReplyTally[] tallies;
    private final KnownReplicas replicas;
    private final int replierPlace;
    private final Consumer<ClientCall> order;

    /** The replicas that were asked, and have neither declined nor disconnected. */
    private final Set<Integer> asked;

    /** Each replica's complete message, held until a quorum has answered and the messages can be compared. */
    private final Map<Integer, Answers> uncounted = new LinkedHashMap<>();

    final long sentMillis;
    private boolean counting;
    private long resultBytes;
    private boolean waitedForReplier;

    InFlightRead(List<ClientCall> calls, KnownReplicas replicas, long sentMillis, Consumer<ClientCall> order) {
        this.calls = calls;
        this.replicas = replicas;
        this.sentMillis = sentMillis;
        this.order = order;
        replierPlace = replicas.view().indexOf(replicas.replier());
        asked = new HashSet<>(replicas.ready());
        tallies = new ReplyTally[calls.size()];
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
            if (replicas.quorum().reachedBy(uncounted.keySet())) {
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
        int place = replicas.view().indexOf(replica);
        List<ResultContent> contents = isComplete() ? List.of() : answers.contents();
        for (int i = 0; i < contents.size(); i++) {
            int index = answers.first() + i;
            if (open.get(index)) {
                ReplyTally tally = tallies[index] == null ? ReplyTally.ofQuorum(replicas.view()) : tallies[index];
                tallies[index] = tally;
                tally.add(place, contents.get(i));
                if (tally.hasHeardQuorum()) {
                    judge(index, tally, nowMillis);
                }
            }
        }
    }

    private void judge(int index, ReplyTally tally, long nowMillis) {
        byte[] agreed = tally.agreed();
        if (agreed == null) {
            // Later answers might still make a quorum, but their senders may be paused. So the query waits only if a
            // quorum agrees and the replier's full result is all that is missing.
            if (tally.hasReplyOf(replierPlace) || tally.agreeing().isEmpty()) {
                giveUp(index);
            } else if (CallLatency.isLong(nowMillis - sentMillis)) {
                replicas.preferReplier(tally.agreeing());
            }
            return;
        }
        try {
            settle(ByteReader.whole(agreed, RequestResult::decode), index);
        } catch (MalformedException e) {
            giveUp(index);
        }
    }

    private void settle(RequestResult result, int index) {
        if (open.get(index)) {
            close(index).end(result);
            resultBytes += RequestResult.HEADER_BYTES + result.bytes().length;
        }
    }

    void onGone(int replica) {
        asked.remove(replica);
        if (!replicas.quorum().reachedBy(asked)) {
            giveUp();
        }
    }

    void onTick(long nowMillis) {
        List<Integer> agreeing = List.of();
        for (int i = open.nextSetBit(0); i >= 0; i = open.nextSetBit(i + 1)) {
            calls.get(i).expire(nowMillis, false, replicas);
            ReplyTally tally = tallies[i];
            agreeing = agreeing.isEmpty() && tally != null ? tally.agreeing() : agreeing;
        }
        if (!agreeing.isEmpty() && waitedForReplier) {
            replicas.replaceReplier(agreeing);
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

    private ClientCall close(int index) {
        open.clear(index);
        tallies[index] = null;
        return calls.get(index);
    }
}
