package io.quorate.durability.transfer;

import io.quorate.message.TransferMessage.Offer;

/** A checkpoint that a peer says it holds, of an instance that is proven to be decided. */
record Holding(int peer, Offer offer) {
    long instance() {
        return offer.instance();
    }
}
