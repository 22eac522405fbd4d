package io.quorate.testkit.simulation.command;

import io.quorate.host.CountedEvent;
import io.quorate.testkit.simulation.attacks.SimulatedAttack;
import io.quorate.testkit.simulation.cluster.MembershipChangeKind;
import io.quorate.testkit.simulation.lies.ClientLie;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.mutants.Mutant;
import io.quorate.testkit.simulation.mutants.Mutants;
import io.quorate.testkit.simulation.random.RandomRun;
import io.quorate.testkit.simulation.world.InvariantViolation;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/**
 * The command behind {@code scripts/simulate}. It runs random seeds and prints tables of what they covered, or the
 * trace of the first one that fails. With {@code --mutants} it checks instead that the simulator catches planted bugs.
 */
public final class SimulateCommand {
    private static final String USAGE = """
            Usage: scripts/simulate [--from SEED] [--runs N] [--threads N] [--messages N] [--keep-going] [--changes] [--wide] [--attacks]
                   scripts/simulate --mutants [--only NAME] [--from SEED] [--runs N] [--threads N]
              --from SEED    the first seed (default 0)
              --runs N       how many consecutive seeds to run (default 200)
              --threads N    how many to run at once, which changes no result (default: one for each core)
              --messages N   how many of the last messages a failure's trace shows (default 200)
              --keep-going   list every seed that fails, without traces
              --changes      run only the odd seeds, in which the members change
              --wide         run only the seeds that end in 4 or 9, with weights and tentative replies
              --attacks      run only every eighth seed, from 2, in which a calm cluster is attacked
              --mutants      plant bugs in a scratch copy, one at a time, and run seeds until each is caught
                             (at most 5000 for each, unless --runs is given)
              --only NAME    plant only this one; may be repeated""";

    private static final int MOST_THREADS = 1024;

    private final PrintStream out;
    private final CoverageTable<CountedEvent> events = new CoverageTable<>("event", CountedEvent.class);
    private final CoverageTable<Lie> lies = new CoverageTable<>("lie of a replica", Lie.class);
    private final CoverageTable<ClientLie> clientLies = new CoverageTable<>("lie of a client", ClientLie.class);
    private final CoverageTable<MembershipChangeKind> changes =
            new CoverageTable<>("change of the view", MembershipChangeKind.class);
    private final CoverageTable<SimulatedAttack> attacks = new CoverageTable<>("attack", SimulatedAttack.class);
    private boolean onlyAttacks;
    private boolean onlyChanges;
    private boolean onlyWide;
    private long from;
    private long runs;
    private boolean hunts;
    private final List<Mutant> chosen = new ArrayList<>();
    private int messages = 200;
    private int threads = Runtime.getRuntime().availableProcessors();
    private boolean keepGoing;
    private long failures;

    private SimulateCommand(PrintStream out) {
        this.out = out;
    }

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments), System.out, System.err));
    }

    /** Returns 0 if every seed passed or every mutant was caught, 1 if not, and 2 if it could not be tried. */
    public static int run(List<String> arguments, PrintStream out, PrintStream err) {
        if (arguments.contains("--help")) {
            out.println(USAGE);
            return 0;
        }
        SimulateCommand command = new SimulateCommand(out);
        try {
            command.parse(arguments.iterator());
        } catch (IllegalArgumentException e) {
            err.println(e.getMessage());
            err.println(USAGE);
            return 2;
        }
        return command.hunts ? command.huntMutants(err) : command.runSeeds();
    }

    private void parse(Iterator<String> arguments) {
        while (arguments.hasNext()) {
            String option = arguments.next();
            switch (option) {
                case "--from" -> from = number(option, arguments, 0);
                case "--runs" -> runs = number(option, arguments, 1);
                case "--messages" -> messages = (int) Math.min(Integer.MAX_VALUE, number(option, arguments, 0));
                case "--threads" -> threads = (int) Math.min(MOST_THREADS, number(option, arguments, 1));
                case "--keep-going" -> keepGoing = true;
                case "--changes" -> onlyChanges = true;
                case "--wide" -> onlyWide = true;
                case "--attacks" -> onlyAttacks = true;
                case "--mutants" -> hunts = true;
                case "--only" -> chosen.add(mutant(arguments.hasNext() ? arguments.next() : ""));
                default -> throw new IllegalArgumentException("There is no option " + option);
            }
        }
        if (!hunts && !chosen.isEmpty()) {
            throw new IllegalArgumentException("--only needs --mutants");
        }
        if (onlyChanges && onlyAttacks) {
            throw new IllegalArgumentException("No seed has both --changes and --attacks");
        }
        if (runs == 0) {
            runs = hunts ? 5000 : 200;
        }
    }

    private static Mutant mutant(String name) {
        return Mutants.ALL.stream()
                .filter(mutant -> mutant.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("--only takes one of "
                        + Mutants.ALL.stream().map(Mutant::name).toList() + ", not '" + name + "'"));
    }

    private int huntMutants(PrintStream err) {
        try {
            return new MutantRunner(from, runs, threads, out).run(chosen.isEmpty() ? Mutants.ALL : chosen) ? 0 : 1;
        } catch (IOException e) {
            err.println(e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return 2;
    }

    private static long number(String option, Iterator<String> arguments, long least) {
        String text = arguments.hasNext() ? arguments.next() : "";
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < least) {
            throw new IllegalArgumentException(
                    option + " takes a whole number from " + least + ", of at most 18 digits, not '" + text + "'");
        }
        return Long.parseLong(text);
    }

    private int runSeeds() {
        long startNanos = System.nanoTime();
        while ((onlyChanges && !RandomRun.changesMembers(from))
                || (onlyWide && !RandomRun.isWide(from))
                || (onlyAttacks && !RandomRun.isAttacked(from))) {
            from++;
        }
        int stride = (onlyChanges ? 2 : 1) * (onlyWide ? 5 : 1) * (onlyAttacks ? RandomRun.ATTACK_STRIDE : 1);
        ParallelSeedRunner.run(from, stride, runs, threads, this::take);
        if (failures > 0 && !keepGoing) {
            return 1;
        }
        events.print(out);
        lies.print(out);
        clientLies.print(out);
        changes.print(out);
        attacks.print(out);
        out.printf(
                Locale.ROOT,
                "%d of %d seeds from %d passed in %.1f s%n",
                runs - failures,
                runs,
                from,
                (System.nanoTime() - startNanos) / 1e9);
        return failures == 0 ? 0 : 1;
    }

    /** Adds a finished run to the tables, reports it if it failed, and returns whether to run more seeds. */
    private boolean take(RandomRun run) {
        events.add(run.events());
        lies.add(run.lies());
        clientLies.add(run.clientLies());
        changes.add(run.changes());
        attacks.add(run.attacks());
        InvariantViolation violation = run.violation();
        if (violation == null) {
            return true;
        }
        failures++;
        if (keepGoing) {
            out.println("Seed " + run.seed() + " failed: " + violation.getMessage());
        } else {
            explain(run.seed(), violation);
        }
        return keepGoing;
    }

    /** Runs a failed seed again with its trace recorded, and prints that trace. */
    private void explain(long seed, InvariantViolation violation) {
        RandomRun.of(seed, true).trace().lines(messages).forEach(out::println);
        if (violation.getCause() != null) {
            violation.getCause().printStackTrace(out);
        }
        out.println("Seed " + seed + " failed: " + violation.getMessage());
        out.println("Replay it with: scripts/simulate --from " + seed + " --runs 1");
    }
}
