package io.quorate.ordering;

import io.quorate.message.ParticipationState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of ordering for the metrics and the status page.
 *
 * @param pendingBytes the size of the bundles that wait to be ordered
 * @param clients how many client connections are open
 */
public record OrderingStatus(List<PeerReport> peers, long pendingBytes, int sessions, int clients) {
    public static final OrderingStatus NONE = new OrderingStatus(List.of(), 0, 0, 0);

    /**
     * What a peer last said about its own position. It is not verified.
     *
     * @param standing null if the peer has not been heard from recently
     */
    public record PeerReport(int id, @Nullable ParticipationState standing, long decided) {}
}
