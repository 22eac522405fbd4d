package io.quorate.flowcontrol;

import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage;
import io.quorate.message.ReplyMessage;
import io.quorate.message.TransferMessage;

/**
 * The kinds of traffic, each of which is the set of message types allowed in one direction of one kind of connection.
 * Sending any other type closes the connection, so a client, for example, cannot send a vote.
 */
public enum TrafficKind {
    /** Both directions of the connection that carries the ordering protocol between two replicas. */
    ORDERING,
    /** Both directions of the connection that carries past decisions and checkpoints between two replicas. */
    BULK,
    /** From a client to a replica. */
    REQUESTS,
    /** From a replica to a client. */
    REPLIES,
    /** Both directions of a brief connection that carries proofs of views. */
    INTRODUCTION;

    /** Chooses which of the two connections between replicas carries this message. */
    public static TrafficKind betweenReplicas(Message message) {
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
