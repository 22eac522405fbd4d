package io.quorate.benchmarks.faulty;

/** What a {@link CensoringReplica} does about the identity that it censors. */
public enum Censorship {
    /** It behaves. */
    NONE,
    /** It ignores that identity's bundles, and otherwise behaves. */
    PLAIN,
    /** It also keeps two followers one instance behind whenever they look at their timers. */
    HIDDEN
}
