package io.quorate.benchmarks.faulty.replicas;

/** What a {@link CensoringReplica} does about the identity that it censors. */
public enum CensorshipMode {
    /** It behaves. */
    NONE,
    /** It ignores that identity's bundles, and otherwise behaves. */
    PLAIN,
    /** It also keeps two followers one instance behind whenever they look at their timers. */
    HIDDEN
}
