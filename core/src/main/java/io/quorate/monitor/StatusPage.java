package io.quorate.monitor;

import io.quorate.membership.Member;
import io.quorate.message.MemoryAndClockStatus;
import io.quorate.message.ParticipationState;
import io.quorate.ordering.OrderingStatus.PeerReport;
import io.quorate.settings.NetworkAddress;
import io.quorate.text.UntrustedText;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Renders a replica's HTML status page. The page has no script and loads no other resource, and the browser reloads it
 * every three seconds. Text that may come from outside is escaped.
 */
final class StatusPage {
    static final String TYPE = "text/html; charset=utf-8";

    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="refresh" content="3">
            <link rel="icon" href="data:,">
            <style>
            :root { color-scheme: light dark; --faint: #8886; --good: #1a7f37; --bad: #cf222e; --requests: #0072b2; --reads: #b36b00 }
            @media (prefers-color-scheme: dark) { :root { --good: #56d364; --bad: #ff7b72; --requests: #56b4e9; --reads: #e69f00 } }
            body { font: 15px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
            h1 { font-size: 1.4rem; margin: 0 } h2 { font-size: 1rem; margin: 1.8rem 0 .4rem }
            dl { display: flex; flex-wrap: wrap; gap: .5rem 2rem } dd { margin: 0; font-size: 1.3rem }
            table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
            th, td { text-align: left; padding: .3rem .4rem; border-bottom: 1px solid var(--faint) }
            td:nth-child(2) { overflow-wrap: anywhere } tr > :nth-child(n+4) { text-align: right }
            .good { color: var(--good) } .bad { color: var(--bad) } .requests { color: var(--requests) } .reads { color: var(--reads) }
            svg { display: block; width: 100%; height: 9rem; border: solid var(--faint); border-width: 1px 0; overflow: visible }
            polyline { fill: none; stroke: currentColor; stroke-width: 2; vector-effect: non-scaling-stroke }
            .ends { display: flex; justify-content: space-between; font-size: .85rem }
            </style>
            """;

    private StatusPage() {}

    static String of(String cluster, StatusSample sample, String objection, List<ThroughputHistory.Point> rates) {
        String title = "Quorate replica " + sample.self();
        String note = objection.contains(sample.status().note())
                ? ""
                : sample.status().note();
        MemoryAndClockStatus condition = sample.status().condition();
        return HEAD
                + "<title>" + title + "</title>\n<h1>" + title + "</h1>\n"
                + (objection.isEmpty()
                        ? "<p id=health class=good>Ready</p>\n"
                        : "<p id=health class=bad>Not ready: " + escaped(objection) + "</p>\n")
                + (note.isEmpty() ? "" : "<p class=bad>" + escaped(note) + "</p>\n")
                + condition.warnings().stream()
                        .map(warning -> "<p class=bad>" + escaped(warning) + "</p>\n")
                        .collect(Collectors.joining())
                + "<dl>" + fact("Cluster", cluster)
                + fact("View", sample.view().number())
                + fact("f", sample.view().f())
                + fact("Leader", sample.leader())
                + fact("Regency", sample.status().regency())
                + fact("Lag", number(sample.lag()))
                + fact("Clients", number(sample.gauges().orderingStatus().clients()))
                + (condition.budgetBytes() == 0
                        ? ""
                        : fact(
                                "Memory",
                                number(condition.usedBytes() >> 20) + " of " + number(condition.budgetBytes() >> 20)
                                        + " MiB"))
                + "</dl>\n<h2>Members, as this replica hears them</h2>\n<table>\n"
                + "<tr><th>Replica<th>Address<th>State<th>Decided<th>Behind\n"
                + sample.view().everyone().stream()
                        .map(member -> row(sample, member))
                        .collect(Collectors.joining())
                + "</table>\n" + ThroughputChart.of(rates)
                + "<p><a href=metrics>Metrics</a></p>\n</html>\n";
    }

    private static String fact(String name, Object value) {
        return "<div><dt>" + name + "<dd>" + value + "</div>";
    }

    private static String row(StatusSample sample, Member member) {
        PeerReport seen = member.id() == sample.self()
                ? new PeerReport(
                        member.id(), sample.status().standing(), sample.status().decided())
                : sample.peers().stream()
                        .filter(peer -> peer.id() == member.id())
                        .findAny()
                        .orElse(new PeerReport(member.id(), null, 0));
        ParticipationState standing = seen.standing();
        boolean accused = sample.status().evidence().stream().anyMatch(proof -> proof.culprit() == member.id());
        return "<tr><td>" + member.id() + (member.id() == sample.self() ? " (this one)" : "")
                + "<td>" + escaped(new NetworkAddress(member.host(), member.port()).toString())
                + "<td class=" + (standing == ParticipationState.VOTING && !accused ? "good" : "bad") + ">"
                + (standing == null ? "not heard" : ReplicaMeters.wordFor(standing))
                + (member.id() == sample.leader() ? ", leader" : "") + (accused ? ", proven faulty" : "")
                + (standing == null
                        ? "<td><td>"
                        : "<td>" + number(seen.decided()) + "<td>"
                                + number(Math.max(0, sample.groupDecided() - seen.decided())))
                + "\n";
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    private static String escaped(String text) {
        return UntrustedText.printable(text)
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;");
    }
}
