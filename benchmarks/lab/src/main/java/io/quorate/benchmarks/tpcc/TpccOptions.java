package io.quorate.benchmarks.tpcc;

import static io.quorate.benchmarks.harness.OptionChecks.requireDirectory;
import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import io.quorate.benchmarks.harness.ProcessCluster;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import io.quorate.benchmarks.tpcc.transactions.TransactionMix;
import io.quorate.text.QuantityParser;
import io.quorate.text.UntrustedText;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code scripts/tpcc}. */
final class TpccOptions {
    /** PostgreSQL admits 100 connections by default. */
    private static final int MOST_TERMINALS = 90;

    private static final Duration LONGEST = Duration.ofHours(6);

    enum Dialect {
        PORTABLE,
        H2
    }

    @Option(
            names = "--engines",
            paramLabel = "ENGINE",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            description = "Four of h2, postgresql and hsqldb; the first is also the baseline's. Default: four h2.")
    List<TpccEngine> engines = List.of(TpccEngine.H2, TpccEngine.H2, TpccEngine.H2, TpccEngine.H2);

    @Option(names = "--dialect", paramLabel = "NAME", description = "portable (the default), or h2 with four h2.")
    Dialect dialect = Dialect.PORTABLE;

    @Option(names = "--warehouses", paramLabel = "N", description = "Default: 2.")
    int warehouses = 2;

    @Option(names = "--terminals", paramLabel = "N", description = "Default: 10.")
    int terminals = 10;

    @Option(names = "--warmup", paramLabel = "TIME", description = "Such as 0, 45s or 2m. Default: 3m.")
    String warmup = "3m";

    @Option(names = "--duration", paramLabel = "TIME", description = "The measured time. Default: 30s.")
    String duration = "30s";

    @Option(
            names = "--mix",
            paramLabel = "NAME",
            description = "standard (the default), or report, in which half only read.")
    TransactionMix mix = TransactionMix.STANDARD;

    @Option(
            names = "--kill",
            paramLabel = "ID",
            description = "SIGKILL that replica midway, and start it before the audit.")
    @Nullable
    Integer kill;

    @Option(names = "--no-baseline", description = "Leave out the unreplicated database.")
    boolean noBaseline;

    @Option(names = "--only-baseline", description = "Leave out the replicas.")
    boolean onlyBaseline;

    @Option(
            names = "--shrink",
            paramLabel = "N",
            description = "For a quick try: load an Nth of the items and customers.")
    int shrink = 1;

    @Option(
            names = "--scratch",
            paramLabel = "DIR",
            description = "On the disk to measure. Default: the temporary folder.")
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--out", paramLabel = "DIR", description = "For the replicas' logs. Default: target/tpcc.")
    Path out = Path.of("target", "tpcc");

    void validate() {
        int replicas = ProcessCluster.IDS.size();
        check(engines.size() == replicas, "--engines must name " + replicas + " engines, not " + engines.size() + ".");
        check(
                dialect == Dialect.PORTABLE || engines.stream().allMatch(TpccEngine.H2::equals),
                "--dialect h2 needs four h2 engines.");
        check(
                !onlyBaseline || (!noBaseline && kill == null),
                "--only-baseline goes with neither --no-baseline nor --kill.");
        requireDirectory("--scratch", scratch);
        requireRange("--warehouses", warehouses, 1, 100);
        requireRange("--terminals", terminals, 1, MOST_TERMINALS);
        requireRange("--shrink", shrink, 1, 100);
        if (kill != null) {
            requireRange("--kill", kill, 0, replicas - 1);
        }
        time("--warmup", warmup);
        check(duration().toSeconds() >= 1, "--duration must be at least 1s.");
    }

    TpccScale scale() {
        return TpccScale.of(warehouses, shrink);
    }

    Duration warmup() {
        return time("--warmup", warmup);
    }

    Duration duration() {
        return time("--duration", duration);
    }

    /** A bare number is seconds. */
    private static Duration time(String name, String text) {
        String problem = name + " must be a time up to " + LONGEST.toHours() + "h, such as 45s or 2m, not '"
                + UntrustedText.printable(text) + "'.";
        return QuantityParser.durationArgument(text)
                .filter(time -> time.compareTo(LONGEST) <= 0)
                .orElseThrow(() -> new IllegalArgumentException(problem));
    }

    private static void check(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }
}
