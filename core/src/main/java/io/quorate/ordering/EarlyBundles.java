package io.quorate.ordering;

import static java.util.Objects.requireNonNull;

import io.quorate.chain.Limits;
import io.quorate.host.Caller;
import io.quorate.message.ClientMessage.Submit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Holds the bundles of sessions whose OPEN this replica has yet to decide, for a while and within a budget. */
final class EarlyBundles {
    private static final long MOST_BYTES = 32L * Limits.MIB;

    private record Held(long sinceMillis, List<Submit> submits) {}

    private final Map<Caller, Held> byCaller = new LinkedHashMap<>();
    private long bytes;

    /** Returns whether there was room. */
    boolean keep(Caller caller, Submit submit, long nowMillis) {
        Held held = byCaller.get(caller);
        if (bytes > MOST_BYTES || (held != null && held.submits.size() >= Limits.UNACKNOWLEDGED_BUNDLES)) {
            return false;
        }
        byCaller.computeIfAbsent(caller, first -> new Held(nowMillis, new ArrayList<>()))
                .submits
                .add(submit);
        bytes += submit.bundle().size();
        return true;
    }

    List<Submit> take(Caller caller) {
        Held held = byCaller.remove(caller);
        List<Submit> submits = held == null ? List.of() : held.submits;
        bytes -= submits.stream().mapToLong(submit -> submit.bundle().size()).sum();
        return submits;
    }

    /** Gives up those of each caller that has had some waiting since before this time. */
    void expire(long beforeMillis, BiConsumer<Caller, Submit> dropped) {
        for (Caller caller : List.copyOf(byCaller.keySet())) {
            if (requireNonNull(byCaller.get(caller)).sinceMillis < beforeMillis) {
                take(caller).forEach(submit -> dropped.accept(caller, submit));
            }
        }
    }

    /** Hands each bundle back. One that is kept again goes on waiting from when it first did. */
    void retry(BiConsumer<Caller, Submit> again) {
        if (byCaller.isEmpty()) {
            return;
        }
        for (Caller caller : List.copyOf(byCaller.keySet())) {
            long sinceMillis = requireNonNull(byCaller.get(caller)).sinceMillis;
            take(caller).forEach(submit -> again.accept(caller, submit));
            byCaller.computeIfPresent(caller, (same, held) -> new Held(sinceMillis, held.submits));
        }
    }
}
