package io.quorate.monitor;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws the status page's chart of requests and reads per second, as inline SVG. */
final class ThroughputChart {
    private static final int HEIGHT = 100;

    private ThroughputChart() {}

    static String of(List<ThroughputHistory.Point> points) {
        ThroughputHistory.Point last =
                points.isEmpty() ? new ThroughputHistory.Point(0, 0, 0) : points.get(points.size() - 1);
        long top = roundedUp(points.stream()
                .mapToDouble(point -> Math.max(point.requests(), point.reads()))
                .max()
                .orElse(0));
        return "<h2>In the last second: <span class=requests>requests " + StatusPage.number(Math.round(last.requests()))
                + "</span>, <span class=reads>reads " + StatusPage.number(Math.round(last.reads()))
                + "</span></h2>\n<div class=ends>" + StatusPage.number(top) + " a second</div>\n"
                + "<svg viewBox=\"0 0 " + ThroughputHistory.SECONDS + " " + HEIGHT
                + "\" preserveAspectRatio=none role=img"
                + " aria-label=\"Requests and reads a second over five minutes\">"
                + line("reads", points, ThroughputHistory.Point::reads, last.atMillis(), top)
                + line("requests", points, ThroughputHistory.Point::requests, last.atMillis(), top)
                + "</svg>\n<div class=ends><span>5 minutes ago</span><span>now</span></div>\n";
    }

    private static String line(
            String name,
            List<ThroughputHistory.Point> points,
            ToDoubleFunction<ThroughputHistory.Point> rate,
            long nowMillis,
            long top) {
        return points.stream()
                .map(point -> String.format(
                        Locale.ROOT,
                        "%.1f,%.1f",
                        ThroughputHistory.SECONDS - (nowMillis - point.atMillis()) / 1000.0,
                        HEIGHT * (1 - rate.applyAsDouble(point) / top)))
                .collect(Collectors.joining(" ", "<polyline class=" + name + " points=\"", "\"/>"));
    }

    /** Rounds the top of the axis up to one significant digit, and to at least 10. */
    private static long roundedUp(double most) {
        double step = Math.pow(10, Math.floor(Math.log10(Math.max(most, 10))));
        return Math.round(Math.ceil(Math.max(most, 10) / step) * step);
    }
}
