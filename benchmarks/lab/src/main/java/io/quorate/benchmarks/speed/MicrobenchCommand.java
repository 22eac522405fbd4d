package io.quorate.benchmarks.speed;

import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The command behind {@code scripts/microbench}. It runs the chosen benchmarks of Quorate alone, each on real replica
 * processes.
 */
@CommandLine.Command(
        name = "microbench",
        showDefaultValues = true,
        sortOptions = false,
        usageHelpWidth = 120,
        description = "Measures replica processes on this machine. See docs/reference/performance.md.",
        footer = "%nExample:%n  scripts/microbench sizes curve")
public final class MicrobenchCommand extends SpeedCommand {
    enum Part {
        SIZES,
        MIXES,
        CURVE,
        CROWD,
        GROUPS,
        YCSB,
        OVERLOAD
    }

    @Parameters(
            paramLabel = "PART",
            description = "sizes, mixes, curve, crowd, groups, ycsb or overload. Without any, all.",
            showDefaultValue = CommandLine.Help.Visibility.NEVER)
    List<Part> asked = new ArrayList<>();

    @Option(names = "--clients", paramLabel = "N", description = "For crowd: how many connect at once.")
    int clients = 2000;

    @Option(names = "--records", paramLabel = "N", description = "For ycsb: the size of the store.")
    int records = 100_000;

    @Option(names = "--overload-seconds", paramLabel = "SECONDS", description = "How long the overload lasts.")
    int overloadSeconds = 300;

    @Option(names = "--overload-bytes", paramLabel = "N", description = "The size of its requests.")
    int overloadBytes;

    private MicrobenchCommand() {
        super("microbench");
    }

    public static void main(String[] arguments) {
        System.exit(new MicrobenchCommand().execute(arguments));
    }

    @Override
    void measure(Map<String, Object> results) throws IOException, InterruptedException {
        requireRange("--clients", clients, 1, 8000);
        requireRange("--records", records, 100, 10_000_000);
        requireRange("--overload-seconds", overloadSeconds, 5, 3600);
        requireRange("--overload-bytes", overloadBytes, 0, 1 << 20);
        Set<Part> parts = asked.isEmpty() ? EnumSet.allOf(Part.class) : EnumSet.copyOf(asked);
        if (!Collections.disjoint(parts, EnumSet.range(Part.SIZES, Part.CROWD))) {
            withDefaults(parts, results);
        }
        if (parts.contains(Part.GROUPS)) {
            results.put("groups", ClusterSizeBenchmark.measure(this));
        }
        if (parts.contains(Part.YCSB)) {
            results.put("ycsb", YcsbBenchmark.measure(this, records));
        }
        if (parts.contains(Part.OVERLOAD)) {
            results.put("overload", OverloadBenchmark.measure(this, overloadBytes, overloadSeconds));
        }
    }

    private void withDefaults(Set<Part> parts, Map<String, Object> results) throws IOException, InterruptedException {
        try (QuorateSystem group = QuorateSystem.echo(this, "defaults")) {
            LoadSweeps sweeps = new LoadSweeps(this, group);
            sweeps.warmUp(LoadSweeps.everyKind());
            if (parts.contains(Part.SIZES)) {
                results.put("sizes", sweeps.sizes());
            }
            if (parts.contains(Part.MIXES)) {
                results.put("readPercent", sweeps.mixes());
            }
            if (parts.contains(Part.CURVE)) {
                results.put("curve", sweeps.curve());
            }
            if (parts.contains(Part.CROWD)) {
                results.put("crowd", sweeps.crowd(clients));
            }
        }
    }
}
