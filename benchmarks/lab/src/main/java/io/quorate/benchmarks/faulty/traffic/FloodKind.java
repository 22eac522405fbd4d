package io.quorate.benchmarks.faulty.traffic;

import java.util.Locale;

/**
 * The ways in which a client can flood a cluster in the experiment {@code misbehaviour}. The raw ones write frames
 * directly, and so bypass the client library and its limits.
 */
public enum FloodKind {
    /** Empty commands, as many in flight as the library allows. */
    EMPTY,
    /** Large commands, as many in flight as the library allows. */
    LARGE,
    /** Valid bundles of one empty command each, in many sessions, as far ahead as the protocol allows. */
    RAW_BUNDLES,
    /** As {@link #RAW_BUNDLES}, with a large command in each bundle and fewer sessions. */
    RAW_LARGE,
    /** As {@link #RAW_BUNDLES}, sending the unanswered ones again and again instead of waiting. */
    RAW_REPEATS,
    /** Bundles of open sessions, signed with the wrong key. */
    RAW_SIGNATURES,
    /** Requests for sessions, with a genuine certificate and a wrong signature. */
    RAW_OPENS,
    /** Reads that hold, in turn, one query and as many as are allowed. */
    RAW_READS;

    /** Its name on the command line. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
