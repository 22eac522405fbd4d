package io.quorate.node;

import io.quorate.ordering.OrderingStatus;

/**
 * A snapshot of a replica's queues and counts, for the metrics and the status page.
 *
 * @param reads how many queries have been answered without ordering since the replica started
 */
public record NodeGauges(
        OrderingStatus orderingStatus,
        long reads,
        long logQueueBytes,
        long executionQueueBytes,
        long archiveQueueBytes) {
    public static final NodeGauges NONE = new NodeGauges(OrderingStatus.NONE, 0, 0, 0, 0);
}
