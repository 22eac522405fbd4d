/** Adds, removes, replaces and rejuvenates a cluster's replicas. */
module io.quorate.fleet {
    requires transitive io.quorate;

    exports io.quorate.fleet;
}
