package io.quorate.node;

import io.quorate.ordering.Outlook;

/**
 * A snapshot of a replica's queues and counts, for the metrics and the status page.
 *
 * @param reads how many queries have been answered without ordering since the replica started
 */
public record Vitals(
        Outlook outlook, long reads, long logQueueBytes, long executionQueueBytes, long archiveQueueBytes) {
    public static final Vitals NONE = new Vitals(Outlook.NONE, 0, 0, 0, 0);
}
