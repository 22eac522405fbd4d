package io.quorate.durability.transfer;

import io.quorate.message.TransferMessage.Offer;

/** A checkpoint that a peer offers. Its instance is proven to be decided, but its digest is only that peer's claim. */
record PeerCheckpoint(int peer, Offer offer) {
    long instance() {
        return offer.instance();
    }
}
