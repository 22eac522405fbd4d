package io.quorate.message;

import io.quorate.codec.Encodable;

/** Anything that replicas and clients send each other. Each message travels in one frame. */
public sealed interface Message extends Encodable permits PeerMessage, TransferMessage, ClientMessage, ReplyMessage {
    /** The version of the wire format, which the handshake carries. */
    int FORMAT = 2;

    /** Whether replicas exchange this message even in an idle cluster, so that its arrival is no sign of work. */
    default boolean isPeriodic() {
        return false;
    }
}
