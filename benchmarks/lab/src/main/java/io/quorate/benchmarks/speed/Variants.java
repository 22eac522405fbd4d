package io.quorate.benchmarks.speed;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Measures clusters of each fault model for f from 1 to 3, and one whose clients do not sign their requests. */
final class Variants {
    private static final int MOST_FAULTS = 3;

    private record Variant(String name, String model, int replicas, boolean signed) {}

    private Variants() {}

    static Map<String, Object> measure(Sitting sitting) throws IOException, InterruptedException {
        Map<String, Load> loads = new LinkedHashMap<>();
        loads.put("0/0", Sweeps.peak(0, 0));
        loads.put("1024/1024", Sweeps.peak(1024, 1024));
        loads.put("16 clients", Load.of(0, 0).from(16, 1));
        loads.put("one caller", Load.of(0, 0));
        Map<String, Object> results = new LinkedHashMap<>();
        Table table = new Table();
        for (Variant variant : variants()) {
            try (Group group = start(sitting, variant)) {
                Sweeps sweeps = new Sweeps(sitting, group);
                sweeps.warmUp(List.copyOf(loads.values()));
                Map<String, Sample> row = new LinkedHashMap<>();
                for (Map.Entry<String, Load> load : loads.entrySet()) {
                    row.put(load.getKey(), sweeps.run(load.getValue()));
                }
                row.forEach((load, sample) -> table.add(variant.name(), load, (double) sample.opsPerSecond()));
                results.put(variant.name(), row);
            }
        }
        table.plot(sitting.out.resolve("groups.png"), "By fault model and f");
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

    private static Group start(Sitting sitting, Variant variant) throws IOException, InterruptedException {
        return Group.start(
                sitting,
                variant.name(),
                "",
                "--service=echo",
                "--fault-model=" + variant.model(),
                "--replicas=" + variant.replicas(),
                "--set=requests.signed=" + variant.signed());
    }
}
