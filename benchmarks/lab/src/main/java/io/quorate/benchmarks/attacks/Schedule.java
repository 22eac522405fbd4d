package io.quorate.benchmarks.attacks;

import static io.quorate.benchmarks.experiments.OptionChecks.requireRange;

import picocli.CommandLine.Option;

/** How long each part of a run lasts. */
final class Schedule {
    /** On two cores the replicas' compilers work this long. Until then a later rate is higher whatever happens. */
    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Load on each cluster before its first case.")
    int warmupSeconds = 100;

    @Option(
            names = "--base",
            paramLabel = "SECONDS",
            description = "Measured before the misbehaviour, and again after.")
    int baseSeconds = 5;

    @Option(names = "--from", paramLabel = "SECONDS", description = "The measured part of the misbehaviour: from.")
    int fromSeconds = 10;

    /** An identity that is held back acts in bursts some 20 s apart. A shorter stretch may hold one or none. */
    @Option(names = "--until", paramLabel = "SECONDS", description = "The measured part of the misbehaviour: until.")
    int untilSeconds = 40;

    void validate() {
        requireRange("--warmup", warmupSeconds, 0, 3600);
        requireRange("--base", baseSeconds, 1, 3600);
        requireRange("--from", fromSeconds, 0, 3599);
        requireRange("--until", untilSeconds, fromSeconds + 1, 3600);
    }
}
