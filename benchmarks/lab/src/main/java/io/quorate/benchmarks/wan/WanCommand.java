package io.quorate.benchmarks.wan;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.quorate.testkit.simulation.WideAreaStudy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The command behind {@code scripts/wan}. It compares the latency of wide-area configurations, runs the {@link WanSoak},
 * or studies larger groups in the simulator.
 */
@CommandLine.Command(
        name = "wan",
        sortOptions = false,
        usageHelpWidth = 110,
        description =
                "Measures replica processes behind proxies that add the delays between sites. See docs/operating/wide-area.md.",
        footer = "%nExample:%n  scripts/wan --json")
public final class WanCommand implements Callable<Integer> {
    private static final List<Integer> STUDIED = List.of(5, 10, 25, 50, 100);

    @Option(names = "--matrix", paramLabel = "FILE", description = "In place of config/wan/europe.csv and world.csv.")
    @Nullable
    Path file;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Timed calls from each site, to each group. Default: 6.")
    int rounds = 6;

    @Option(
            names = "--soak",
            paramLabel = "SECONDS",
            description = "Instead, watch for leader changes this long, and then lose sites.")
    @Nullable
    Integer soakSeconds;

    @Option(names = "--simulate", description = "Instead, study groups of 5 to 100 in the simulator.")
    boolean simulate;

    @Option(names = "--out", paramLabel = "DIR", description = "For plots, details and logs. Default: target/wan.")
    Path out = Path.of("target", "wan");

    @Option(names = "--json", description = "Print the result as JSON.")
    boolean json;

    @Option(names = "--help", usageHelp = true, description = "Show this text.")
    boolean help;

    private WanCommand() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new WanCommand())
                .setExecutionExceptionHandler((failure, line, parsed) -> {
                    System.err.println("wan: " + Objects.requireNonNullElse(failure.getMessage(), failure));
                    return failure instanceof IllegalArgumentException ? 2 : 1;
                })
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (rounds < 1 || rounds > 1000 || (soakSeconds != null && (soakSeconds < 1 || soakSeconds > 21_600))) {
            throw new IllegalArgumentException("--rounds is 1 to 1000, and --soak 1 to 21600.");
        }
        if (simulate && soakSeconds != null) {
            throw new IllegalArgumentException("Choose --soak or --simulate, not both.");
        }
        Path config = Path.of(System.getProperty("quorate.config", "config"), "wan");
        RoundTripMatrix main = RoundTripMatrix.read(file == null ? config.resolve("world.csv") : file);
        Files.createDirectories(out);
        if (simulate) {
            study(main);
        } else if (soakSeconds != null) {
            return soak(main, Duration.ofSeconds(soakSeconds));
        } else {
            compare(file == null ? List.of(RoundTripMatrix.read(config.resolve("europe.csv")), main) : List.of(main));
        }
        return 0;
    }

    private void compare(List<RoundTripMatrix> matrices) throws IOException, InterruptedException {
        Map<String, Object> headline = Map.of();
        for (RoundTripMatrix matrix : matrices) {
            WanComparison comparison = new WanComparison(matrix, rounds, out);
            comparison.run();
            new ObjectMapper()
                    .writerWithDefaultPrettyPrinter()
                    .writeValue(out.resolve("wan-" + matrix.name + ".json").toFile(), comparison.details());
            comparison.details().forEach((name, row) -> text(matrix.name + ", " + name + ": " + row));
            headline = comparison.headline();
        }
        System.err.println("The plots and details are in " + out + ".");
        System.out.println(new ObjectMapper().writeValueAsString(headline));
    }

    private int soak(RoundTripMatrix matrix, Duration length) throws IOException, InterruptedException {
        WanSoak soak = new WanSoak();
        soak.run(matrix, length, out.resolve("logs"));
        soak.report.put("failures", soak.failures);
        soak.report.forEach((name, row) -> text(name + ": " + row));
        json(soak.report);
        return soak.failures.isEmpty() ? 0 : 1;
    }

    private void study(RoundTripMatrix matrix) throws IOException {
        text("Simulation, not measurement: sites of '" + matrix.name + "', and computing that takes next to no time.");
        List<WideAreaStudy.Finding> findings = new ArrayList<>();
        for (int n : STUDIED) {
            for (boolean tuned : List.of(false, true)) {
                // The group survives the loss of any one site.
                WideAreaStudy.Finding finding = WideAreaStudy.of(matrix.toArray(), n, n / RoundTripMatrix.SITES, tuned);
                text(finding.toString());
                findings.add(finding);
            }
        }
        json(Map.of("simulated", findings));
    }

    private void text(String line) {
        if (!json) {
            System.out.println(line);
        }
    }

    private void json(Object result) throws IOException {
        if (json) {
            System.out.println(new ObjectMapper().writeValueAsString(result));
        }
    }
}
