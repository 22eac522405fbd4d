package io.quorate.benchmarks.speed;

import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.Styler;

/**
 * Draws the bar charts and latency curves of the speed benchmarks as PNG files. The vertical scales are logarithmic,
 * because the figures span several powers of ten.
 */
final class SpeedCharts {
    private static final int WIDTH = 1000;
    private static final int HEIGHT = 420;

    private SpeedCharts() {}

    static void bars(Path file, String title, List<String> groups, Map<String, List<Double>> perSecond)
            throws IOException {
        CategoryChart chart = new CategoryChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .yAxisTitle("operations a second")
                .build();
        perSecond.forEach((name, rates) -> chart.addSeries(
                name, groups, rates.stream().map(rate -> Math.max(1, rate)).toList()));
        double least = perSecond.values().stream().flatMap(List::stream).reduce(Double.MAX_VALUE, Math::min);
        chart.getStyler()
                .setYAxisMin(Math.pow(10, Math.floor(Math.log10(Math.max(1, least / 2)))))
                .setYAxisDecimalPattern("#,##0");
        save(file, chart, chart.getStyler());
    }

    static void latencies(Path file, String title, List<SpeedSample> curve) throws IOException {
        XYChart chart = new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title(title)
                .xAxisTitle("replies a second")
                .yAxisTitle("milliseconds")
                .build();
        List<Long> rates = curve.stream().map(SpeedSample::opsPerSecond).toList();
        chart.addSeries("median", rates, millis(curve, SpeedSample::p50Micros));
        chart.addSeries("99th percentile", rates, millis(curve, SpeedSample::p99Micros));
        chart.getStyler().setXAxisMin(0.0).setXAxisDecimalPattern("#,##0").setYAxisDecimalPattern("#,##0.#");
        save(file, chart, chart.getStyler());
    }

    private static List<Double> millis(List<SpeedSample> curve, ToLongFunction<SpeedSample> micros) {
        return curve.stream()
                .map(sample -> Math.max(1, micros.applyAsLong(sample)) / 1e3)
                .toList();
    }

    private static void save(Path file, Chart<?, ?> chart, AxesChartStyler style) throws IOException {
        style.setYAxisLogarithmic(true)
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendLayout(Styler.LegendLayout.Horizontal)
                .setChartBackgroundColor(Color.WHITE)
                .setSeriesColors(Stream.of(0x0072B2, 0xE69F00, 0x009E73, 0x999999)
                        .map(Color::new)
                        .toArray(Color[]::new));
        ImageIO.write(BitmapEncoder.getBufferedImage(chart), "png", file.toFile());
    }
}
