package io.quorate.flow;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;

/** The messages that one direction of one kind of connection carries. Whoever sends another loses the connection. */
public enum Traffic {
    /** Both directions of the connection between replicas that orders. */
    ORDERING,
    /** Both directions of the connection between replicas for history and state. */
    BULK,
    /** From a client to a replica. */
    REQUESTS,
    /** From a replica to a client. */
    REPLIES,
    /** Both directions of a brief connection that carries proofs of views. */
    INTRODUCTION;

    /** The connection that a message from one replica to another takes. */
    public static Traffic betweenReplicas(Message message) {
        return message instanceof TransferMessage ? BULK : ORDERING;
    }

    public boolean carries(Class<? extends Message> type) {
        return switch (this) {
            case ORDERING -> PeerMessage.class.isAssignableFrom(type);
            case BULK -> TransferMessage.class.isAssignableFrom(type);
            case REQUESTS ->
                ClientMessage.class.isAssignableFrom(type)
                        || type == TransferMessage.FetchViews.class
                        || type == TransferMessage.FetchChunk.class;
            case REPLIES ->
                ReplyMessage.class.isAssignableFrom(type)
                        || type == TransferMessage.Views.class
                        || type == TransferMessage.Chunk.class;
            case INTRODUCTION ->
                type == TransferMessage.FetchViews.class
                        || type == TransferMessage.Views.class
                        || type == PeerMessage.History.class;
        };
    }
}
