package io.quorate.monitor;

import io.quorate.membership.Member;
import io.quorate.message.Condition;
import io.quorate.message.Standing;
import io.quorate.ordering.Outlook.Sighting;
import io.quorate.settings.Address;
import io.quorate.settings.Text;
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

    static String of(String cluster, Picture picture, String objection, List<Rates.Point> rates) {
        String title = "Quorate replica " + picture.self();
        String note = objection.contains(picture.status().note())
                ? ""
                : picture.status().note();
        Condition condition = picture.status().condition();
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
                + fact("View", picture.view().number())
                + fact("f", picture.view().f())
                + fact("Leader", picture.leader())
                + fact("Regency", picture.status().regency())
                + fact("Lag", number(picture.lag()))
                + fact("Clients", number(picture.vitals().outlook().clients()))
                + (condition.budgetBytes() == 0
                        ? ""
                        : fact(
                                "Memory",
                                number(condition.usedBytes() >> 20) + " of " + number(condition.budgetBytes() >> 20)
                                        + " MiB"))
                + "</dl>\n<h2>Members, as this replica hears them</h2>\n<table>\n"
                + "<tr><th>Replica<th>Address<th>State<th>Decided<th>Behind\n"
                + picture.view().everyone().stream()
                        .map(member -> row(picture, member))
                        .collect(Collectors.joining())
                + "</table>\n" + RateChart.of(rates)
                + "<p><a href=metrics>Metrics</a></p>\n</html>\n";
    }

    private static String fact(String name, Object value) {
        return "<div><dt>" + name + "<dd>" + value + "</div>";
    }

    private static String row(Picture picture, Member member) {
        Sighting seen = member.id() == picture.self()
                ? new Sighting(
                        member.id(),
                        picture.status().standing(),
                        picture.status().decided())
                : picture.peers().stream()
                        .filter(peer -> peer.id() == member.id())
                        .findAny()
                        .orElse(new Sighting(member.id(), null, 0));
        Standing standing = seen.standing();
        boolean accused = picture.status().evidence().stream().anyMatch(proof -> proof.culprit() == member.id());
        return "<tr><td>" + member.id() + (member.id() == picture.self() ? " (this one)" : "")
                + "<td>" + escaped(new Address(member.host(), member.port()).toString())
                + "<td class=" + (standing == Standing.VOTING && !accused ? "good" : "bad") + ">"
                + (standing == null ? "not heard" : Meters.wordFor(standing))
                + (member.id() == picture.leader() ? ", leader" : "") + (accused ? ", proven faulty" : "")
                + (standing == null
                        ? "<td><td>"
                        : "<td>" + number(seen.decided()) + "<td>"
                                + number(Math.max(0, picture.groupDecided() - seen.decided())))
                + "\n";
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    private static String escaped(String text) {
        return Text.printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
