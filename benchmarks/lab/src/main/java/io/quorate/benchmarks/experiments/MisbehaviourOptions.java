package io.quorate.benchmarks.experiments;

import static io.quorate.benchmarks.harness.OptionChecks.requireRange;

import io.quorate.benchmarks.faulty.traffic.FloodKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options that only the experiment on misbehaviour has. */
final class MisbehaviourOptions {
    @Option(
            names = "--case",
            paramLabel = "CASE",
            split = ",",
            description = "For misbehaviour: none, delay-MILLIS, or a flood.")
    List<String> cases = Stream.concat(
                    Stream.of("none", "delay-20", "delay-50", "delay-200", "delay-900"),
                    Stream.of(FloodKind.values()).map(FloodKind::word))
            .toList();

    @Option(names = "--before", paramLabel = "SECONDS", description = "What is measured before the misbehaviour.")
    int beforeSeconds = 10;

    @Option(names = "--from", paramLabel = "SECONDS", description = "The window after its start: from.")
    int fromSeconds = 20;

    @Option(names = "--until", paramLabel = "SECONDS", description = "The window after its start: until.")
    int untilSeconds = 30;

    @Option(names = "--clients", paramLabel = "N", description = "Well-behaved identities, which share --callers.")
    int clients = 4;

    @Option(names = "--request-bytes", paramLabel = "N", description = "The size of their commands.")
    int requestBytes = 256;

    @Option(names = "--large-bytes", paramLabel = "N", description = "The size of a flood's large commands.")
    int largeBytes = 1 << 20;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "For misbehaviour: a setting of the replicas.")
    Map<String, String> settings = new LinkedHashMap<>();

    void validate() {
        requireRange("--before", beforeSeconds, 1, 3600);
        requireRange("--from", fromSeconds, 0, 3599);
        requireRange("--until", untilSeconds, fromSeconds + 1, 3600);
        requireRange("--clients", clients, 1, 256);
        requireRange("--request-bytes", requestBytes, 0, 1 << 16);
        requireRange("--large-bytes", largeBytes, 1, 16 << 20);
        for (String name : cases) {
            if (!name.matches("none|delay-[1-9]\\d{0,5}") && flood(name).isEmpty()) {
                throw new IllegalArgumentException("The case '" + name
                        + "' is unknown. Choose none, delay-MILLIS or one of "
                        + Stream.of(FloodKind.values()).map(FloodKind::word).toList() + ".");
            }
        }
    }

    static Optional<FloodKind> flood(String name) {
        return Stream.of(FloodKind.values())
                .filter(flood -> flood.word().equals(name))
                .findAny();
    }
}
