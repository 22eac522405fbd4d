package io.quorate.runtime;

import io.quorate.RefusedException;
import io.quorate.chain.Operation;
import io.quorate.client.Call;
import org.jspecify.annotations.Nullable;

/** A call that holds room in a client. */
abstract class QueuedCall extends Call {
    final Room room;
    final int weight;

    /** Its neighbour while it is in the {@link Inbox}, which so allocates nothing. */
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
