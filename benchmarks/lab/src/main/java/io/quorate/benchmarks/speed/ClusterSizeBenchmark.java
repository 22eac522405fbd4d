package io.quorate.benchmarks.speed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures clusters of each fault model for f from 1 to 3, and one whose clients do not sign their requests. */
final class ClusterSizeBenchmark {
    private static final int MOST_FAULTS = 3;

    private record Variant(String name, String model, int replicas, boolean signed) {}

    private ClusterSizeBenchmark() {}

    static Map<String, Object> measure(SpeedCommand command) throws IOException, InterruptedException {
        Map<String, LoadSpec> loads = new LinkedHashMap<>();
        loads.put("0/0", LoadSweeps.peak(0, 0));
        loads.put("1024/1024", LoadSweeps.peak(1024, 1024));
        loads.put("16 clients", LoadSpec.of(0, 0).from(16, 1));
        loads.put("one caller", LoadSpec.of(0, 0));
        Map<String, Object> results = new LinkedHashMap<>();
        BarChartData bars = new BarChartData();
        for (Variant variant : variants()) {
            try (QuorateSystem group = start(command, variant)) {
                LoadSweeps sweeps = new LoadSweeps(command, group);
                sweeps.warmUp(List.copyOf(loads.values()));
                Map<String, SpeedSample> row = new LinkedHashMap<>();
                for (Map.Entry<String, LoadSpec> load : loads.entrySet()) {
                    row.put(load.getKey(), sweeps.run(load.getValue()));
                }
                row.forEach((load, sample) -> bars.add(variant.name(), load, (double) sample.opsPerSecond()));
                results.put(variant.name(), row);
            }
        }
        bars.plot(command.out.resolve("groups.png"), "By fault model and f");
        return results;
    }

    private static List<Variant> variants() {
        List<Variant> variants = new ArrayList<>();
        for (int f = 1; f <= MOST_FAULTS; f++) {
            variants.add(new Variant("byzantine-" + f, "byzantine", 3 * f + 1, true));
        }
        variants.add(1, new Variant("unsigned-1", "byzantine", 4, false));
        for (int f = 1; f <= MOST_FAULTS; f++) {
            variants.add(new Variant("crash-" + f, "crash", 2 * f + 1, true));
        }
        return variants;
    }

    private static QuorateSystem start(SpeedCommand command, Variant variant) throws IOException, InterruptedException {
        return QuorateSystem.start(
                command,
                variant.name(),
                "",
                "--service=echo",
                "--fault-model=" + variant.model(),
                "--replicas=" + variant.replicas(),
                "--set=requests.signed=" + variant.signed());
    }
}
