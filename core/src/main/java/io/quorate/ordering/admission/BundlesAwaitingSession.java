package io.quorate.ordering.admission;

import io.quorate.accounting.FairQueue;
import io.quorate.host.ClientConnectionId;
import io.quorate.message.ClientMessage.Submit;
import java.util.function.BiConsumer;

/**
 * Holds bundles whose session was opened in an instance that this replica has not decided yet. The client learns its
 * session from faster replicas, so a slower one would otherwise drop the first bundles. They are held for a limited
 * time, within a budget that identities share fairly.
 */
final class BundlesAwaitingSession {
    /** Counted for each bundle on top of its bytes. */
    private static final int OVERHEAD_BYTES = 512;

    private record Held(ClientConnectionId caller, Submit submit, long openedAt, long sinceMillis) {}

    private final FairQueue<Held> held;

    BundlesAwaitingSession(long mostBytes) {
        held = new FairQueue<>(mostBytes, evicted -> {});
    }

    /** Keeps a bundle whose session is opened at this instance. Returns whether there was room. */
    boolean keep(ClientConnectionId caller, Submit submit, long openedAt, long nowMillis) {
        return held.offer(
                caller.identity(),
                (long) submit.bundle().size() + OVERHEAD_BYTES,
                new Held(caller, submit, openedAt, nowMillis));
    }

    /** Drops the bundles that arrived before the given time. */
    void expire(long beforeMillis, BiConsumer<ClientConnectionId, Submit> dropped) {
        held.drain(early -> early.sinceMillis < beforeMillis, early -> dropped.accept(early.caller, early.submit));
    }

    /**
     * Hands back the bundles whose sessions were opened in this instance or earlier, in the order in which each
     * identity sent them.
     */
    void retry(long instance, BiConsumer<ClientConnectionId, Submit> again) {
        held.drain(early -> early.openedAt <= instance, early -> again.accept(early.caller, early.submit));
    }
}
