package io.quorate.benchmarks.speed;

import java.util.List;

/**
 * The rows of the comparison's results. Where a row has several loads, each system runs the one on which it is fastest.
 */
enum Row {
    EMPTY(
            "emptyPeak",
            "Empty, peak",
            Load.of(0, 0).from(1, 500),
            Load.of(0, 0).from(8, 400),
            Load.of(0, 0).from(1, 4000),
            Load.of(0, 0).from(1, 16_000)),
    LARGE(
            "largePeak",
            "4 KiB, peak",
            Load.of(4096, 0).from(1, 200),
            Load.of(4096, 0).from(8, 100),
            Load.of(4096, 0).from(8, 400)),
    SHARED("sharedClient", "64 callers, one client", Load.of(0, 0).from(1, 64)),
    SEPARATE("separateClients", "64 clients", Load.of(0, 0).from(64, 1)),
    ALONE("oneCaller", "One caller", Load.of(0, 0)),
    READS(
            "readPeak",
            "Reads, peak",
            Load.of(0, 0).from(1, 4000).reading(100),
            Load.of(0, 0).from(1, 16_000).reading(100));

    final String key;
    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    final List<Load> loads;

    Row(String key, String title, Load... loads) {
        this.key = key;
        this.title = title;
        this.loads = List.of(loads);
    }
}
