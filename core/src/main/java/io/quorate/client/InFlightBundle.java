package io.quorate.client;

import io.quorate.DisagreementException;
import io.quorate.ServiceException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage;
import io.quorate.message.ReplyMessage.Reply;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.RequestSlot;
import io.quorate.protocol.limits.ProtocolLimits;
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
final class InFlightBundle {
    final RequestBundle bundle;
    final List<ClientCall> calls;
    final long sentMillis;

    /** How many requests were in flight once this bundle was sent, its own among them. */
    final int inFlight;

    private final ParkedCalls late;

    private final NavigableMap<Integer, ReplyTally> parts = new TreeMap<>();

    /** For each member, the index of the first request whose result it says it has dropped. */
    private int[] droppedFrom;

    private long[] heldBytes;
    private final long mostHeldBytes;
    private View view;

    /** The tentative replies. They are counted apart from the others, since f+1 of them prove nothing. */
    private @Nullable ReplyTally tentative;

    private int next;
    private long resultBytes;
    private boolean complete;

    /**
     * Whether, at the last tick, enough digests agreed and only the full result from the chosen replier was missing.
     */
    boolean waitedForReplier;

    boolean askedAgain;

    InFlightBundle(
            RequestBundle bundle,
            List<ClientCall> calls,
            KnownReplicas replicas,
            ParkedCalls late,
            long sentMillis,
            int inFlight) {
        this.inFlight = inFlight;
        this.sentMillis = sentMillis;
        this.late = late;
        this.bundle = bundle;
        this.calls = calls;
        mostHeldBytes = 128L * ProtocolLimits.MIB + replicas.sizeLimit().settingBytes();
        recount(replicas.view());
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
    ClientCall unsettledCommand(int index) {
        ClientCall call = index >= next && index < calls.size() ? calls.get(index) : null;
        return call != null && call.isCommand() && !call.isDone() ? call : null;
    }

    /** The replies for the part that is needed next, or null if no replica has sent it. */
    @Nullable
    ReplyTally awaited() {
        return parts.get(next);
    }

    /**
     * Counts a reply from the member at this index in the view, and ends the calls that it settles.
     *
     * @param retry takes queries that were not run, or whose results were dropped
     * @return whether any call was settled
     */
    boolean onReply(int place, Reply reply, Quorum quorum, Consumer<ClientCall> retry) {
        int length = reply.content() instanceof ResultContent.Whole whole ? whole.bytes().length : Digest.BYTES;
        if (length == 0) {
            droppedFrom[place] = reply.first();
        } else if (reply.first() >= next
                && reply.first() < calls.size()
                && (reply.first() == next || heldBytes[place] < mostHeldBytes)) {
            heldBytes[place] += length;
            parts.computeIfAbsent(reply.first(), first -> ReplyTally.ofVouchers(view))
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
    boolean onTentative(int place, ReplyMessage.Tentative reply, Consumer<ClientCall> retry) {
        if (tentative == null) {
            tentative = ReplyTally.ofQuorum(view);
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
        ReplyTally decided = awaited();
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
        ReplyTally tally = complete ? null : awaited();
        return tally == null ? null : tally.agreed();
    }

    private void deliver(byte[] results, Consumer<ClientCall> retry) {
        resultBytes += results.length;
        ByteReader reader = new ByteReader(ByteBuffer.wrap(results));
        try {
            while (reader.remaining() > 0 && next < calls.size()) {
                RequestResult result = RequestResult.decode(reader);
                if (result.outcome() == RequestResult.Outcome.PARKED) {
                    late.onParked(new RequestSlot(bundle.number(), next), calls.get(next));
                } else if (result.outcome() == RequestResult.Outcome.NOT_RUN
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
        ReplyTally tally = awaited();
        return tally != null
                && dropped() == 0
                && tally.hasHeardQuorum()
                && tally.agreeing().isEmpty();
    }

    void disagree(String message) {
        finish(call -> call.end(new DisagreementException(message)));
    }

    /** Gives up on the remaining results. */
    void finish(Consumer<ClientCall> rest) {
        complete = true;
        for (; next < calls.size(); next++) {
            rest.accept(calls.get(next));
            if (calls.get(next).isCommand()) {
                late.onUnknown(new RequestSlot(bundle.number(), next));
            }
        }
    }
}
