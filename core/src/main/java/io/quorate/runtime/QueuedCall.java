package io.quorate.runtime;

import io.quorate.RefusedException;
import io.quorate.chain.Operation;
import io.quorate.client.Call;
import org.jspecify.annotations.Nullable;

/** A call that has reserved capacity in a client's {@link Room}, and gives it back when it ends. */
abstract class QueuedCall extends Call {
    final Room room;
    final int weight;

    /**
     * The neighbouring call while this one is in the {@link Inbox}. Linking the calls themselves means that queueing
     * allocates nothing.
     */
    @Nullable
    QueuedCall next;

    QueuedCall(Operation operation, byte[] payload, long deadlineMillis, Room room) {
        super(operation, payload, deadlineMillis);
        this.room = room;
        this.weight = Room.weight(payload);
    }

    /** Ends a call that the node never saw. */
    final void refuse(RefusedException reason) {
        fail(reason);
    }
}
