package io.quorate.runtime.client;

import io.quorate.RefusedException;
import io.quorate.client.ClientCall;
import io.quorate.protocol.batch.RequestKind;
import org.jspecify.annotations.Nullable;

/** A call that has reserved capacity in a client's {@link InFlightLimit}, and gives it back when it ends. */
abstract class QueuedCall extends ClientCall {
    final InFlightLimit limit;
    final int weight;

    /**
     * The neighbouring call while this one is in the {@link CallInbox}. Linking the calls themselves means that queueing
     * allocates nothing.
     */
    @Nullable
    QueuedCall next;

    QueuedCall(RequestKind operation, byte[] payload, long deadlineMillis, InFlightLimit limit) {
        super(operation, payload, deadlineMillis);
        this.limit = limit;
        this.weight = InFlightLimit.weight(payload);
    }

    /** Ends a call that the node never saw. */
    final void refuse(RefusedException reason) {
        fail(reason);
    }
}
