package io.quorate.message;

import io.quorate.codec.Encodable;

/** One frame's content. */
public sealed interface Message extends Encodable permits PeerMessage, TransferMessage, ClientMessage, ReplyMessage {
    /** The version of the wire format, which the handshake carries. */
    int FORMAT = 2;

    /** Whether replicas exchange this message even in an idle cluster, so that its arrival is no sign of work. */
    default boolean isPeriodic() {
        return false;
    }
}
