package io.quorate.testkit.simulation;

import io.quorate.host.Event;
import io.quorate.testkit.simulation.world.Violation;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The command behind {@code scripts/simulate}. */
public final class Simulate {
    private static final String USAGE = """
            Usage: scripts/simulate [--from SEED] [--runs N] [--messages N] [--keep-going]
              --from SEED    the first seed (default 0)
              --runs N       how many consecutive seeds to run (default 200)
              --messages N   how many of the last messages a failure's trace shows (default 200)
              --keep-going   list every seed that fails, without traces""";

    private final PrintStream out;
    private long from;
    private long runs = 200;
    private int messages = 200;
    private boolean keepGoing;

    private Simulate(PrintStream out) {
        this.out = out;
    }

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments), System.out, System.err));
    }

    /** Returns 0 if every seed passed, 1 if one failed, and 2 if the arguments make no sense. */
    static int run(List<String> arguments, PrintStream out, PrintStream err) {
        if (arguments.contains("--help")) {
            out.println(USAGE);
            return 0;
        }
        Simulate command = new Simulate(out);
        try {
            command.parse(arguments.iterator());
        } catch (IllegalArgumentException e) {
            err.println(e.getMessage());
            err.println(USAGE);
            return 2;
        }
        return command.runSeeds();
    }

    private void parse(Iterator<String> arguments) {
        while (arguments.hasNext()) {
            String option = arguments.next();
            switch (option) {
                case "--from" -> from = number(option, arguments, 0);
                case "--runs" -> runs = number(option, arguments, 1);
                case "--messages" -> messages = (int) Math.min(Integer.MAX_VALUE, number(option, arguments, 0));
                case "--keep-going" -> keepGoing = true;
                default -> throw new IllegalArgumentException("There is no option " + option);
            }
        }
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
        Map<Event, Long> times = new EnumMap<>(Event.class);
        Map<Event, Long> seeds = new EnumMap<>(Event.class);
        long failures = 0;
        for (long seed = from; seed < from + runs; seed++) {
            RandomRun run = RandomRun.of(seed, false);
            run.events().forEach((event, count) -> {
                times.merge(event, count, Long::sum);
                seeds.merge(event, 1L, Long::sum);
            });
            if (run.violation() != null) {
                failures++;
                if (!keepGoing) {
                    explain(seed, run.violation());
                    return 1;
                }
                out.println("Seed " + seed + " failed: " + run.violation().getMessage());
            }
        }
        out.printf(Locale.ROOT, "%-20s %10s %8s%n", "event", "times", "seeds");
        for (Event event : Event.values()) {
            long count = times.getOrDefault(event, 0L);
            out.printf(
                    Locale.ROOT,
                    "%-20s %10d %8d%s%n",
                    event,
                    count,
                    seeds.getOrDefault(event, 0L),
                    count == 0 ? "  never ran" : "");
        }
        out.printf(
                Locale.ROOT,
                "%d of %d seeds from %d passed in %.1f s%n",
                runs - failures,
                runs,
                from,
                (System.nanoTime() - startNanos) / 1e9);
        return failures == 0 ? 0 : 1;
    }

    /** Runs the seed again, this time keeping the text. */
    private void explain(long seed, Violation violation) {
        RandomRun.of(seed, true).trace().lines(messages).forEach(out::println);
        if (violation.getCause() != null) {
            violation.getCause().printStackTrace(out);
        }
        out.println("Seed " + seed + " failed: " + violation.getMessage());
        out.println("Replay it with: scripts/simulate --from " + seed + " --runs 1");
    }
}
