package io.quorate.client;

import io.quorate.RefusedException;
import io.quorate.chain.SizeLimit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** A queue of the calls that have not been sent yet. Renewals go to the front, and other calls keep their order. */
final class Backlog {
    private final Deque<Call> calls = new ArrayDeque<>();
    private long bytes;

    boolean isEmpty() {
        return calls.isEmpty();
    }

    void add(Call call) {
        if (call.rank() == Call.Rank.RENEWAL) {
            addFirst(call);
            return;
        }
        calls.add(call);
        bytes += call.bytes();
    }

    void addFirst(Call call) {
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
    List<Call> take(int mostCalls, int mostBytes, SizeLimit limit) {
        List<Call> taken = new ArrayList<>(Math.min(mostCalls, calls.size()));
        long takenBytes = 0;
        while (!calls.isEmpty() && taken.size() < mostCalls) {
            if (!taken.isEmpty() && takenBytes + calls.getFirst().bytes() > mostBytes) {
                break;
            }
            Call call = calls.removeFirst();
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

    void removeIf(Predicate<Call> over) {
        if (calls.removeIf(over)) {
            bytes = calls.stream().mapToLong(Call::bytes).sum();
        }
    }
}
