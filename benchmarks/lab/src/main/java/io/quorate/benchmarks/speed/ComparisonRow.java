package io.quorate.benchmarks.speed;

import java.util.List;

/**
 * The rows of the comparison's results. Where a row has several loads, each system runs the one on which it is fastest.
 */
enum ComparisonRow {
    EMPTY(
            "emptyPeak",
            "Empty, peak",
            LoadSpec.of(0, 0).from(1, 500),
            LoadSpec.of(0, 0).from(8, 400),
            LoadSpec.of(0, 0).from(1, 4000),
            LoadSpec.of(0, 0).from(1, 16_000)),
    LARGE(
            "largePeak",
            "4 KiB, peak",
            LoadSpec.of(4096, 0).from(1, 200),
            LoadSpec.of(4096, 0).from(8, 100),
            LoadSpec.of(4096, 0).from(8, 400)),
    SHARED("sharedClient", "64 callers, one client", LoadSpec.of(0, 0).from(1, 64)),
    SEPARATE("separateClients", "64 clients", LoadSpec.of(0, 0).from(64, 1)),
    ALONE("oneCaller", "One caller", LoadSpec.of(0, 0)),
    READS(
            "readPeak",
            "Reads, peak",
            LoadSpec.of(0, 0).from(1, 4000).reading(100),
            LoadSpec.of(0, 0).from(1, 16_000).reading(100));

    final String key;
    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes it so.
    final List<LoadSpec> loads;

    ComparisonRow(String key, String title, LoadSpec... loads) {
        this.key = key;
        this.title = title;
        this.loads = List.of(loads);
    }
}
