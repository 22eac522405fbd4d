package io.quorate.ordering;

import io.quorate.accounting.FairQueue;
import io.quorate.host.Caller;
import io.quorate.message.ClientMessage.Submit;
import java.util.function.BiConsumer;

/** Holds the bundles of sessions whose OPEN this replica has yet to decide, for a while and within a budget. */
final class EarlyBundles {
    /** Counted for each bundle on top of its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    private record Held(Caller caller, Submit submit, long openedAt, long sinceMillis) {}

    private final FairQueue<Held> held;

    EarlyBundles(long mostBytes) {
        held = new FairQueue<>(mostBytes, evicted -> {});
    }

    /** Keeps a bundle whose session is opened at this instance. Returns whether there was room. */
    boolean keep(Caller caller, Submit submit, long openedAt, long nowMillis) {
        return held.offer(
                caller.identity(),
                (long) submit.bundle().size() + OVERHEAD_BYTES,
                new Held(caller, submit, openedAt, nowMillis));
    }

    /** Gives up those that have waited since before this time. */
    void expire(long beforeMillis, BiConsumer<Caller, Submit> dropped) {
        held.drain(early -> early.sinceMillis < beforeMillis, early -> dropped.accept(early.caller, early.submit));
    }

    /** Hands back those whose sessions have been opened by this instance, in the order in which each identity sent them. */
    void retry(long instance, BiConsumer<Caller, Submit> again) {
        held.drain(early -> early.openedAt <= instance, early -> again.accept(early.caller, early.submit));
    }
}
