package io.quorate.node;

import io.quorate.ordering.Outlook;

/** What a replica's lanes can tell an operator at one moment, beyond its status. */
public record Vitals(
        Outlook outlook, long reads, long logQueueBytes, long executionQueueBytes, long archiveQueueBytes) {
    public static final Vitals NONE = new Vitals(Outlook.NONE, 0, 0, 0, 0);
}
