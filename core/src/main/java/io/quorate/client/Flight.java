package io.quorate.client;

import io.quorate.DisagreementException;
import io.quorate.ServiceException;
import io.quorate.chain.Limits;
import io.quorate.chain.Requests;
import io.quorate.chain.Slot;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Source;
import io.quorate.crypto.Digest;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.message.Result;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One bundle that has been sent, and the replicas' replies to it so far. Results arrive in parts, and calls end in
 * order as each part is settled.
 *
 * <p>A part of a decided batch is settled once enough replicas send it that one of them is truthful. Tentative replies
 * come before the decision, so they need a whole quorum that names the same ACCEPT. The parts that one replica sends
 * ahead of the awaited one are limited in bytes, so a faulty replica cannot fill the client's heap.
 */
final class Flight {
    final Requests bundle;
    final List<Call> calls;
    final long sentMillis;

    /** How many requests were in flight once this bundle was sent, its own among them. */
    final int inFlight;

    private final LateReplies late;

    private final NavigableMap<Integer, Tally> parts = new TreeMap<>();

    /** For each member, the index of the first request whose result it says it has dropped. */
    private int[] droppedFrom;

    private long[] heldBytes;
    private final long mostHeldBytes;
    private View view;

    /** The tentative replies. They are counted apart from the others, since f+1 of them prove nothing. */
    private @Nullable Tally tentative;

    private int next;
    private long resultBytes;
    private boolean complete;

    /**
     * Whether, at the last tick, enough digests agreed and only the full result from the chosen replier was missing.
     */
    boolean waitedForReplier;

    boolean askedAgain;

    Flight(Requests bundle, List<Call> calls, Group group, LateReplies late, long sentMillis, int inFlight) {
        this.inFlight = inFlight;
        this.sentMillis = sentMillis;
        this.late = late;
        this.bundle = bundle;
        this.calls = calls;
        mostHeldBytes = 128L * Limits.MIB + group.sizeLimit().settingBytes();
        recount(group.view());
    }

    /** Forgets the replies so far, and starts counting those of this view's members. */
    void recount(View counted) {
        view = counted;
        tentative = null;
        parts.clear();
        droppedFrom = new int[view.members().size()];
        Arrays.fill(droppedFrom, Integer.MAX_VALUE);
        heldBytes = new long[droppedFrom.length];
        waitedForReplier = false;
        askedAgain = false;
    }

    boolean isComplete() {
        return complete;
    }

    long resultBytes() {
        return resultBytes;
    }

    /** The command at this index, if it waits for its result. */
    @Nullable
    Call unsettledCommand(int index) {
        Call call = index >= next && index < calls.size() ? calls.get(index) : null;
        return call != null && call.isCommand() && !call.isDone() ? call : null;
    }

    /** The replies for the part that is needed next, or null if no replica has sent it. */
    @Nullable
    Tally awaited() {
        return parts.get(next);
    }

    /**
     * Counts a reply from the member at this index in the view, and ends the calls that it settles.
     *
     * @param retry takes queries that were not run, or whose results were dropped
     * @return whether any call was settled
     */
    boolean onReply(int place, Reply reply, Quorum quorum, Consumer<Call> retry) {
        int length = reply.content() instanceof Content.Whole whole ? whole.bytes().length : Digest.BYTES;
        if (length == 0) {
            droppedFrom[place] = reply.first();
        } else if (reply.first() >= next
                && reply.first() < calls.size()
                && (reply.first() == next || heldBytes[place] < mostHeldBytes)) {
            heldBytes[place] += length;
            parts.computeIfAbsent(reply.first(), first -> Tally.ofVouchers(view))
                    .add(place, reply.content());
        }
        int before = next;
        for (byte[] results = agreed(); results != null; results = agreed()) {
            deliver(results, retry);
        }
        if (!complete && quorum.vouchedBy(dropped())) {
            finish(call -> {
                if (call.isQuery()) {
                    retry.accept(call);
                } else {
                    call.end(new ServiceException("The request ran, but its result was dropped:"
                            + " too many large results were in flight at once"));
                }
            });
        }
        return complete || next > before;
    }

    /** Counts a tentative reply of the client's own view, and returns whether it settled the calls. */
    boolean onTentative(int place, ReplyMessage.Tentative reply, Consumer<Call> retry) {
        if (tentative == null) {
            tentative = Tally.ofQuorum(view);
        }
        tentative.add(place, reply.content(), reply.accept());
        byte[] results = next == 0 ? tentative.agreed() : null;
        if (results != null) {
            deliver(results, retry);
        }
        return results != null;
    }

    /**
     * The indexes of the members that agree on the next part, if there are enough of them but none has sent it in full.
     */
    List<Integer> aheadOfReplier() {
        Tally decided = awaited();
        List<Integer> places = tentative == null || next > 0 ? List.of() : tentative.agreeing();
        return places.isEmpty() && decided != null ? decided.agreeing() : places;
    }

    private int dropped() {
        int replicas = 0;
        for (int from : droppedFrom) {
            replicas += from <= next ? 1 : 0;
        }
        return replicas;
    }

    private byte @Nullable [] agreed() {
        Tally tally = complete ? null : awaited();
        return tally == null ? null : tally.agreed();
    }

    private void deliver(byte[] results, Consumer<Call> retry) {
        resultBytes += results.length;
        Source source = new Source(ByteBuffer.wrap(results));
        try {
            while (source.remaining() > 0 && next < calls.size()) {
                Result result = Result.decode(source);
                if (result.outcome() == Result.Outcome.PARKED) {
                    late.onParked(new Slot(bundle.number(), next), calls.get(next));
                } else if (result.outcome() == Result.Outcome.NOT_RUN
                        && calls.get(next).isQuery()) {
                    retry.accept(calls.get(next));
                } else {
                    calls.get(next).end(result);
                }
                next++;
            }
        } catch (MalformedException e) {
            disagree("More replicas than the cluster tolerates sent a malformed result");
        }
        parts.headMap(next).clear();
        complete |= next == calls.size();
    }

    /**
     * Whether a quorum has replied and too few of them agree. That cannot happen with a deterministic service and at
     * most f faults.
     */
    boolean isDisputed() {
        Tally tally = awaited();
        return tally != null
                && dropped() == 0
                && tally.hasHeardQuorum()
                && tally.agreeing().isEmpty();
    }

    void disagree(String message) {
        finish(call -> call.end(new DisagreementException(message)));
    }

    /** Gives up on the remaining results. */
    void finish(Consumer<Call> rest) {
        complete = true;
        for (; next < calls.size(); next++) {
            rest.accept(calls.get(next));
            if (calls.get(next).isCommand()) {
                late.onUnknown(new Slot(bundle.number(), next));
            }
        }
    }
}
