package io.quorate.client;

import io.quorate.RefusedException;
import io.quorate.protocol.limits.RequestSizeLimit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** A queue of the calls that have not been sent yet. Renewals go to the front, and other calls keep their order. */
final class UnsentCalls {
    private final Deque<ClientCall> calls = new ArrayDeque<>();
    private long bytes;

    boolean isEmpty() {
        return calls.isEmpty();
    }

    void add(ClientCall call) {
        if (call.rank() == ClientCall.Rank.RENEWAL) {
            addFirst(call);
            return;
        }
        calls.add(call);
        bytes += call.bytes();
    }

    void addFirst(ClientCall call) {
        calls.addFirst(call);
        bytes += call.bytes();
    }

    /** Whether the queue holds at least this many calls, or at least this many bytes. */
    boolean fills(int count, int size) {
        return calls.size() >= count || bytes >= size;
    }

    /**
     * Removes as many calls as fit these limits, or a single larger one. A call above the cluster's size limit fails
     * instead.
     */
    List<ClientCall> take(int mostCalls, int mostBytes, RequestSizeLimit limit) {
        List<ClientCall> taken = new ArrayList<>(Math.min(mostCalls, calls.size()));
        long takenBytes = 0;
        while (!calls.isEmpty() && taken.size() < mostCalls) {
            if (!taken.isEmpty() && takenBytes + calls.getFirst().bytes() > mostBytes) {
                break;
            }
            ClientCall call = calls.removeFirst();
            bytes -= call.bytes();
            int length = call.request.payload().length;
            if (length > limit.bytes()) {
                call.end(new RefusedException("The request has " + length + " bytes; " + limit.describe()
                        + ". Send less at once, or raise that limit."));
            } else if (!call.isDone()) {
                taken.add(call);
                takenBytes += call.bytes();
            }
        }
        return taken;
    }

    void removeIf(Predicate<ClientCall> over) {
        if (calls.removeIf(over)) {
            bytes = calls.stream().mapToLong(ClientCall::bytes).sum();
        }
    }
}
