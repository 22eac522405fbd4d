package io.quorate.benchmarks.wan;

import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.Placement;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.style.markers.SeriesMarkers;

/**
 * Measures what each wide-area feature gains on one {@link RoundTripMatrix} of distances. It starts with four plain replicas,
 * and then adds a fifth, the best leader and weights, and tentative replies.
 */
final class WanComparison {
    private static final String NORMAL = "four plain";
    private static final String TUNED = "five placed, tentative";
    private static final String READS = "reads of those five";

    private final RoundTripMatrix matrix;
    private final int rounds;
    private final Path out;
    private final Map<String, List<TimedCalls.Sample>> series = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> details = new LinkedHashMap<>();
    private long predictedMillis;

    WanComparison(RoundTripMatrix matrix, int rounds, Path out) {
        this.matrix = matrix;
        this.rounds = rounds;
        this.out = out;
    }

    void run() throws IOException, InterruptedException {
        try (WanDeployment group = deploy(4, false)) {
            commands(NORMAL, group);
        }
        try (WanDeployment group = deploy(5, false)) {
            commands("five plain", group);
            Placement placement = group.place();
            commands("five placed", group)
                    .put("predictedMillis", placement.commandLatency().toMillis());
        }
        try (WanDeployment group = deploy(5, true)) {
            Placement placement = group.place();
            predictedMillis = placement.commandLatency().toMillis();
            commands(TUNED, group).put("predictedMillis", predictedMillis);
            record(READS, TimedCalls.inTurns(group, rounds, Client::query))
                    .put("predictedMillis", placement.queryLatency().toMillis());
        }
        plot();
    }

    /** The four medians that {@code --json} prints. */
    Map<String, Object> headline() {
        Map<String, Object> medians = new LinkedHashMap<>();
        medians.put("normalMillis", median(NORMAL));
        medians.put("tunedMillis", median(TUNED));
        medians.put("predictedMillis", predictedMillis);
        medians.put("readMillis", median(READS));
        return medians;
    }

    Map<String, Map<String, Object>> details() {
        return details;
    }

    private double median(String name) {
        return TimedCalls.percentile(Objects.requireNonNull(series.get(name)), 50);
    }

    private WanDeployment deploy(int replicas, boolean tentative) throws IOException, InterruptedException {
        Path logs = out.resolve("logs").resolve(matrix.name + "-" + replicas + (tentative ? "-tentative" : ""));
        return new WanDeployment(matrix, replicas, tentative, LinkJitter.CALM, logs);
    }

    private Map<String, Object> commands(String name, WanDeployment group) throws InterruptedException {
        Map<String, Object> row = record(name, TimedCalls.inTurns(group, rounds, Client::invoke));
        List<TimedCalls.Sample> together = TimedCalls.together(
                group, TimedCalls.allSites(), Duration.ofMillis(Math.round(2 * rounds * matrix.longestMillis())));
        ClusterStatus status = group.client(0).status();
        row.put("togetherMillis", TimedCalls.percentile(together, 50));
        row.put("leader", matrix.sites.get(status.leader()));
        row.put("heavy", status.heavy().stream().map(matrix.sites::get).toList());
        return row;
    }

    private Map<String, Object> record(String name, List<TimedCalls.Sample> samples) {
        series.put(name, samples);
        Map<String, Object> row = TimedCalls.summary(samples);
        Map<String, Double> bySite = new LinkedHashMap<>();
        for (int site : TimedCalls.allSites()) {
            bySite.put(
                    matrix.sites.get(site),
                    TimedCalls.percentile(
                            samples.stream()
                                    .filter(sample -> sample.site() == site)
                                    .toList(),
                            50));
        }
        row.put("bySite", bySite);
        details.put(name, row);
        System.err.println(matrix.name + ", " + name + ": " + median(name) + " ms");
        return row;
    }

    private void plot() throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(1000)
                .height(420)
                .title("Latency on the matrix '" + matrix.name + "', from a client at each site")
                .xAxisTitle("milliseconds")
                .yAxisTitle("percent of calls")
                .build();
        chart.getStyler()
                .setXAxisMin(0.0)
                .setYAxisMin(0.0)
                .setYAxisMax(100.0)
                .setYAxisDecimalPattern("0")
                .setChartBackgroundColor(Color.WHITE);
        chart.getStyler()
                .setSeriesColors(Stream.of(0x000000, 0x999999, 0xE69F00, 0x0072B2, 0x009E73)
                        .map(Color::new)
                        .toArray(Color[]::new));
        series.forEach((name, samples) -> {
            double[] millis = samples.stream()
                    .mapToDouble(TimedCalls.Sample::millis)
                    .sorted()
                    .toArray();
            double[] shares = IntStream.rangeClosed(1, millis.length)
                    .mapToDouble(rank -> 100.0 * (rank - 1) / (millis.length - 1))
                    .toArray();
            chart.addSeries(name, millis, shares).setMarker(SeriesMarkers.NONE);
        });
        ImageIO.write(
                BitmapEncoder.getBufferedImage(chart),
                "png",
                out.resolve("wan-" + matrix.name + ".png").toFile());
    }
}
