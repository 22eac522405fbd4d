package io.quorate.benchmarks.speed;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the rates for a bar chart. Every group of bars must get one value for each series. */
final class BarChartData {
    private final Set<String> groups = new LinkedHashSet<>();
    private final Map<String, List<Double>> series = new LinkedHashMap<>();

    void add(String group, String name, double perSecond) {
        groups.add(group);
        series.computeIfAbsent(name, first -> new ArrayList<>()).add(perSecond);
    }

    void plot(Path file, String title) throws IOException {
        SpeedCharts.bars(file, title, List.copyOf(groups), series);
    }
}
