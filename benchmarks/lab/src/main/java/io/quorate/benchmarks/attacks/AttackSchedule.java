package io.quorate.benchmarks.attacks;

import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import picocli.CommandLine.Option;

/** The command-line options that say how long each phase of an attack trial lasts. */
final class AttackSchedule {
    /**
     * On two cores the replicas' JIT compilers need about this long. Until they finish, throughput rises whatever the
     * attacker does.
     */
    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Load on each cluster before its first case.")
    int warmupSeconds = 100;

    @Option(
            names = "--base",
            paramLabel = "SECONDS",
            description = "Measured before the misbehaviour, and again after.")
    int baseSeconds = 5;

    @Option(names = "--from", paramLabel = "SECONDS", description = "The measured part of the misbehaviour: from.")
    int fromSeconds = 10;

    /** A throttled identity acts in bursts about 20 s apart, so a shorter measurement may or may not contain one. */
    @Option(names = "--until", paramLabel = "SECONDS", description = "The measured part of the misbehaviour: until.")
    int untilSeconds = 40;

    void validate() {
        requireRange("--warmup", warmupSeconds, 0, 3600);
        requireRange("--base", baseSeconds, 1, 3600);
        requireRange("--from", fromSeconds, 0, 3599);
        requireRange("--until", untilSeconds, fromSeconds + 1, 3600);
    }
}
