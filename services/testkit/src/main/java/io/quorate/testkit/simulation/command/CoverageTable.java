package io.quorate.testkit.simulation.command;

import java.io.PrintStream;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;

/**
 * One table of the output of {@code scripts/simulate}. For each constant of an enum, such as each kind of lie, it shows
 * how often that happened and in how many seeds, and marks those that never did.
 */
final class CoverageTable<K extends Enum<K>> {
    private final String heading;
    private final Class<K> kinds;
    private final Map<K, Long> times;
    private final Map<K, Long> seeds;

    CoverageTable(String heading, Class<K> kinds) {
        this.heading = heading;
        this.kinds = kinds;
        times = new EnumMap<>(kinds);
        seeds = new EnumMap<>(kinds);
    }

    void add(Map<K, Long> run) {
        run.forEach((kind, count) -> {
            times.merge(kind, count, Long::sum);
            seeds.merge(kind, 1L, Long::sum);
        });
    }

    void print(PrintStream out) {
        out.printf(Locale.ROOT, "%-20s %10s %8s%n", heading, "times", "seeds");
        for (K kind : EnumSet.allOf(kinds)) {
            long count = times.getOrDefault(kind, 0L);
            out.printf(
                    Locale.ROOT,
                    "%-20s %10d %8d%s%n",
                    kind,
                    count,
                    seeds.getOrDefault(kind, 0L),
                    count == 0 ? "  never ran" : "");
        }
        out.println();
    }
}
