package io.quorate.cli.bench;

import io.quorate.benchmarks.ycsb.QuorateBinding;
import io.quorate.benchmarks.ycsb.YcsbProgress;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.GlobalOptions;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate ycsb}: runs YCSB's own client in this JVM, with the binding for the key-value store. It adds what YCSB
 * lacks: an exit code that reports failures, and giving up on a cluster that is down.
 */
@Command(
        name = "ycsb",
        description = "Run YCSB's own client against the key-value store.",
        footer = {
            "%nExample:",
            "  quorate ycsb load -P config/ycsb/workloada -p recordcount=100000 -threads 8",
            "  quorate ycsb run -P config/ycsb/workloada -p recordcount=100000 -threads 8"
        })
public final class YcsbCommand implements CommandAction {
    /**
     * How long calls may keep failing before the run is stopped. YCSB would otherwise wait out a timeout for every
     * remaining operation.
     */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    enum Phase {
        LOAD,
        RUN
    }

    @Parameters(index = "0", paramLabel = "load|run", description = "Insert the records, or run the workload on them.")
    Phase phase = Phase.RUN;

    @Parameters(index = "1..*", paramLabel = "ARGS", description = "YCSB's arguments, such as -P, -p and -threads.")
    List<String> arguments = new ArrayList<>();

    @Override
    public void run(Invocation invocation) {
        String[] ycsbArguments = ycsbArguments(invocation.options());
        invocation.store().status();
        invocation.close();

        YcsbProgress progress = QuorateBinding.progress();
        Thread verdict = new Thread(() -> overruleExitCode(invocation, progress));
        Runtime.getRuntime().addShutdownHook(verdict);
        Future<?> unused = Executors.newSingleThreadScheduledExecutor()
                .scheduleAtFixedRate(() -> giveUpIfHopeless(progress), 1, 1, TimeUnit.SECONDS);
        try {
            site.ycsb.Client.main(ycsbArguments);
        } catch (RuntimeException e) {
            Runtime.getRuntime().removeShutdownHook(verdict);
            throw new CommandFailure(CommandFailure.Kind.INVALID, "YCSB cannot use its arguments: " + e, e);
        }
    }

    private String[] ycsbArguments(GlobalOptions options) {
        List<String> all = new ArrayList<>(List.of(phase == Phase.LOAD ? "-load" : "-t"));
        all.addAll(List.of("-db", QuorateBinding.class.getName()));
        all.addAll(List.of("-p", QuorateBinding.CLIENT_PROPERTY + "=" + options.clientDirectory()));
        all.addAll(List.of("-p", QuorateBinding.TIMEOUT_PROPERTY + "=" + options.timeout.toMillis()));
        if (options.json) {
            all.addAll(List.of("-p", "exporter=site.ycsb.measurements.exporter.JSONArrayMeasurementsExporter"));
        }
        String previous = "";
        for (String argument : arguments) {
            all.add(previous.equals("-P") ? workload(argument).toString() : argument);
            previous = argument;
        }
        return all.toArray(String[]::new);
    }

    /**
     * Looks for a workload file in the current directory and then in the installation, which has the bundled workloads.
     */
    private static Path workload(String name) {
        return Stream.of(
                        Path.of(name),
                        Path.of(System.getProperty("quorate.home", "")).resolve(name))
                .filter(Files::isReadable)
                .findFirst()
                .orElseThrow(() -> CommandFailure.invalid("The workload file " + name + " is missing or unreadable."));
    }

    @SuppressWarnings("SystemExitOutsideMain") // YCSB has no other way to be stopped
    private static void giveUpIfHopeless(YcsbProgress progress) {
        if (progress.failingFor().compareTo(PATIENCE) > 0) {
            System.exit(CommandFailure.Kind.UNAVAILABLE.exitCode);
        }
    }

    /**
     * Sets the exit code after a failure. YCSB calls {@code System.exit(0)} even then, so only a shutdown hook can
     * change it.
     */
    private static void overruleExitCode(Invocation invocation, YcsbProgress progress) {
        if (progress.completed() && progress.failures() == 0) {
            return;
        }
        CommandFailure failure = progress.firstFailure()
                .map(first -> CommandFailure.of(first)
                        .prefixedWith(progress.failures() + " of YCSB's calls failed. The first:"))
                .orElse(CommandFailure.invalid("YCSB did not run to its end; its own messages are above."));
        invocation.note(Invocation.ERROR_PREFIX + failure.message());
        Runtime.getRuntime().halt(failure.kind().exitCode);
    }
}
