package io.quorate.testkit.simulation.command;

import io.quorate.atomicfiles.FileTrees;
import io.quorate.testkit.simulation.mutants.JvmRun;
import io.quorate.testkit.simulation.mutants.Mutant;
import io.quorate.testkit.simulation.random.RandomRun;
import io.quorate.testkit.simulation.world.TraceLogging;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks that the simulator catches each {@link Mutant}. It compiles the changed class, and runs random seeds in a
 * child JVM that has that class first on its class path. A mutant counts as caught only if a seed fails with it and
 * passes without it.
 */
final class MutantRunner {
    private static final Pattern FAILURE = Pattern.compile("^Seed ([0-9]+) failed: (.*)$", Pattern.MULTILINE);

    private final long from;
    private final long runs;
    private final int threads;
    private final PrintStream out;

    /** Makes a runner that tries at most {@code runs} seeds on each mutant, starting at {@code from}. */
    MutantRunner(long from, long runs, int threads, PrintStream out) {
        this.from = from;
        this.runs = runs;
        this.threads = threads;
        this.out = out;
    }

    /** Returns whether every mutant was caught. The working directory must be the root of the checkout. */
    boolean run(List<Mutant> mutants) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("quorate-mutants");
        try {
            for (Mutant mutant : mutants) {
                mutant.compile(Path.of(""), scratch.resolve(mutant.name()));
            }
            out.printf(Locale.ROOT, "%-24s %6s  %s%n", "mutant", "seeds", "violation");
            int caught = 0;
            for (Mutant mutant : mutants) {
                caught += catches(mutant, scratch.resolve(mutant.name())) ? 1 : 0;
            }
            out.println(caught + " of " + mutants.size() + " mutants were caught");
            return caught == mutants.size();
        } finally {
            FileTrees.delete(scratch);
        }
    }

    private boolean catches(Mutant mutant, Path classes) throws IOException, InterruptedException {
        Matcher failure = FAILURE.matcher(simulate(classes, mutant.seeds()));
        if (!failure.find()) {
            print(mutant, runs, "NOT CAUGHT");
            return false;
        }
        long seed = Long.parseLong(failure.group(1));
        long seeds = (seed - from) / mutant.seeds().stride() + 1;
        if (RandomRun.of(seed, false).violation() != null) {
            print(mutant, seeds, "NOT PROVEN: seed " + seed + " fails without the mutant too");
            return false;
        }
        print(mutant, seeds, failure.group(2));
        return true;
    }

    private void print(Mutant mutant, long seeds, String verdict) {
        out.printf(Locale.ROOT, "%-24s %6d  %s%n", mutant.name(), seeds, verdict);
    }

    private String simulate(Path classes, Mutant.Seeds seeds) throws IOException, InterruptedException {
        List<String> options = new ArrayList<>();
        // Most mutants are caught within seconds, before the optimizing compiler pays off. Attack runs hash gigabytes,
        // though, and only that compiler uses the processor's hash instructions.
        options.add("-XX:TieredStopAtLevel=" + (seeds == Mutant.Seeds.ATTACKED ? 4 : 1));
        options.addAll(List.of("-XX:+UseParallelGC", "-Xmx3g", "-Xmn256m"));
        options.add("-Dslf4j.provider=" + TraceLogging.class.getName());
        List<String> arguments = new ArrayList<>(
                List.of("--from", "" + from, "--runs", "" + runs, "--threads", "" + threads, "--messages", "0"));
        arguments.addAll(seeds.options());
        JvmRun run = JvmRun.withMutant(classes, options, SimulateCommand.class, arguments);
        if (run.exitCode() != 0 && !FAILURE.matcher(run.output()).find()) {
            throw new IOException(
                    "The simulator broke down with the mutant " + classes.getFileName() + ":\n" + run.output());
        }
        return run.output();
    }
}
