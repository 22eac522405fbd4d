package io.quorate.host;

/**
 * Makes a peer pay for the invalid messages that it sends, so that it cannot keep a replica busy with them. Unlike the
 * {@link MetricsProbe}, which only measures, this changes what the replica does. It may be called from any thread.
 */
public interface PeerPenalties {
    PeerPenalties NONE = peer -> {};

    void onInvalidMessage(int peer);
}
