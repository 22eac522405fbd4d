package io.quorate;

import java.time.Instant;
import java.util.List;

/** What a check of a stopped replica's files, or of a backup, found. The sentences are not for parsing. */
public interface Verification {
    /** A sentence for each fault, up to a limit; empty if the files are whole. */
    List<String> damage();

    /** What was checked, and what is worth knowing but is no damage. */
    List<String> notes();

    /** One batch in a log, without its requests' bytes. */
    interface Entry {
        /** The instance that decided it. */
        long instance();

        /** The number of the view that decided it. */
        long view();

        /**
         * Whether the log shows only that the replica had locked this batch, and not that it was decided. That can be
         * true of the last entry. The record of a decision is not synced, so the batch's callers may still have
         * received their results.
         */
        boolean onlyLocked();

        /** Its agreed time. */
        Instant time();

        /** How many requests it holds. */
        int requests();

        /** The total size of its bundles of requests, in bytes. */
        long bytes();

        /** Its batch's digest, in hexadecimal. */
        String digest();
    }
}
