package io.quorate.benchmarks.experiments;

import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.harness.ReplicaLogText;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.knowm.xchart.AnnotationText;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.style.Styler;
import org.knowm.xchart.style.markers.SeriesMarkers;

/**
 * Draws throughput over time as a PNG file. Each run gets a panel, all on the same scales, and bars above the curve
 * show when each replica took a checkpoint or was recovering.
 */
final class ThroughputPlot {
    /** A stretch of a run, in seconds from its start. Bars of one kind share a colour; each replica has a row. */
    record Bar(Kind kind, int replica, double fromSecond, double untilSecond) {}

    enum Kind {
        CHECKPOINT("checkpoint (a row for each replica)", 0xE69F00),
        RECOVERY("wiped replica, from start until caught up", 0xC0392B);

        private final String label;
        private final int rgb;

        Kind(String label, int rgb) {
            this.label = label;
            this.rgb = rgb;
        }
    }

    /** A moment of a run, drawn as a line with its name. */
    record Mark(String name, double second) {}

    record Panel(String title, List<Long> perSecond, List<Bar> bars, List<Mark> marks) {
        Panel(String title, List<Long> perSecond, List<Bar> bars) {
            this(title, perSecond, bars, List.of());
        }
    }

    private static final int WIDTH = 1000;
    private static final int HEIGHT = 380;

    private ThroughputPlot() {}

    /** The checkpoints that have ended since a run began. */
    static List<Bar> checkpoints(ProcessCluster cluster, long startMillis) throws IOException {
        List<Bar> bars = new ArrayList<>();
        for (int id : ProcessCluster.IDS) {
            for (ReplicaLogText.Pause pause : cluster.log(id).checkpoints()) {
                long from = pause.startMillis() - startMillis;
                long until = from + pause.millis();
                if (until > 0) {
                    bars.add(new Bar(Kind.CHECKPOINT, pause.replica(), Math.max(0, from) / 1e3, until / 1e3));
                }
            }
        }
        return bars;
    }

    static void save(Path file, String unit, List<Panel> panels) throws IOException {
        int seconds = panels.stream()
                .mapToInt(panel -> panel.perSecond().size())
                .max()
                .orElse(1);
        long highest =
                panels.stream().flatMap(panel -> panel.perSecond().stream()).reduce(1L, Math::max);
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT * panels.size(), BufferedImage.TYPE_INT_RGB);
        Graphics2D canvas = image.createGraphics();
        for (int i = 0; i < panels.size(); i++) {
            canvas.drawImage(
                    BitmapEncoder.getBufferedImage(chart(panels.get(i), unit, seconds, highest)), 0, i * HEIGHT, null);
        }
        canvas.dispose();
        ImageIO.write(image, "png", file.toFile());
    }

    private static XYChart chart(Panel panel, String unit, int seconds, long highest) {
        XYChart chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(panel.title())
                .xAxisTitle("seconds")
                .yAxisTitle(unit)
                .build();
        chart.getStyler()
                .setXAxisMin(0.0)
                .setXAxisMax((double) seconds)
                .setYAxisMin(0.0)
                .setYAxisMax(highest * 1.3)
                .setYAxisDecimalPattern("#,##0")
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendLayout(Styler.LegendLayout.Horizontal)
                .setChartBackgroundColor(Color.WHITE);
        List<Double> middles = IntStream.range(0, panel.perSecond().size())
                .mapToObj(second -> second + 0.5)
                .toList();
        chart.addSeries("throughput", middles, panel.perSecond())
                .setMarker(SeriesMarkers.NONE)
                .setLineColor(new Color(0x0072B2));
        Set<Kind> named = EnumSet.noneOf(Kind.class);
        for (Bar bar : panel.bars()) {
            double height = highest * (1.08 + 0.06 * bar.replica());
            boolean first = named.add(bar.kind());
            chart.addSeries(
                            first
                                    ? bar.kind().label
                                    : "bar " + chart.getSeriesMap().size(),
                            new double[] {bar.fromSecond(), bar.untilSecond()},
                            new double[] {height, height})
                    .setMarker(SeriesMarkers.NONE)
                    .setLineColor(new Color(bar.kind().rgb))
                    .setLineStyle(new BasicStroke(6, BasicStroke.CAP_SQUARE, BasicStroke.JOIN_MITER))
                    .setShowInLegend(first);
        }
        for (Mark mark : panel.marks()) {
            chart.addSeries(mark.name(), new double[] {mark.second(), mark.second()}, new double[] {0, highest * 1.12})
                    .setMarker(SeriesMarkers.NONE)
                    .setLineColor(Color.GRAY)
                    .setLineStyle(new BasicStroke(1))
                    .setShowInLegend(false);
            chart.addAnnotation(new AnnotationText(mark.name(), mark.second(), highest * 1.19, false));
        }
        return chart;
    }
}
