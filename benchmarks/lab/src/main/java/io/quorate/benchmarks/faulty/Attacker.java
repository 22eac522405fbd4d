package io.quorate.benchmarks.faulty;

import io.quorate.Credentials;
import io.quorate.chain.Operation;
import io.quorate.identity.Identity;
import io.quorate.identity.Pem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The process that plays all faulty clients of one attack case, and the faulty follower if there is one. It connects
 * and opens its sessions before it reports that it is ready, so that the measurement covers only the misbehaviour. It
 * refuses to run against a cluster that is not on loopback.
 */
public final class Attacker {
    /** The line that it prints once it is prepared. */
    public static final String READY = "ready";

    /** The line of input that starts the misbehaviour. Any other line is the id of a new leader. */
    public static final String START = "start";

    private Attacker() {}

    /**
     * Takes the ids of the running replicas, the leader's id, and for each {@link Tactic} an argument {@code
     * TACTIC=FILE,...} with its credentials. Lists are separated by commas. Its last line says what it did.
     */
    public static void main(String[] arguments) throws IOException {
        Target target = new Target(
                Stream.of(arguments[0].split(",")).map(Integer::valueOf).toList(), Integer.parseInt(arguments[1]));
        List<Runnable> starts = new ArrayList<>();
        for (String argument : List.of(arguments).subList(2, arguments.length)) {
            String[] parts = argument.split("=", 2);
            List<Identity> identities = new ArrayList<>();
            for (String file : parts[1].split(",", -1)) {
                identities.add(Pem.decode(Credentials.fromPem(Files.readString(Path.of(file))), file));
            }
            identities.forEach(RawLink::requireLoopback);
            starts.add(prepare(Tactic.valueOf(parts[0]), target, identities));
        }
        System.out.println(READY);
        Cue.followLines(line -> {
            if (line.equals(START)) {
                starts.forEach(start -> Cue.background("start", start));
            } else {
                target.onLeader(Integer.parseInt(line));
            }
        });
        System.out.println(target);
        Runtime.getRuntime().halt(0);
    }

    /** Makes the connections and sessions that a tactic needs, and returns the action that starts it. */
    private static Runnable prepare(Tactic tactic, Target target, List<Identity> identities) {
        if (tactic == Tactic.PARTIAL_FRAMES || tactic == Tactic.LARGE_COMMANDS) {
            CipherWarmUp.run();
        }
        Identity first = identities.get(0);
        return switch (tactic) {
            case LEADER_ONLY_SESSIONS -> CostlyBundles.toLeaderOnly(target, first);
            case LARGE_COMMANDS -> CostlyBundles.largeCommands(target, first);
            case LARGE_RESULTS -> CostlyBundles.largeResults(target, first);
            case CHECKPOINTS -> CostlyBundles.snapshots(target, identities, Operation.CHECKPOINT);
            case AUDITS -> CostlyBundles.snapshots(target, identities, Operation.AUDIT);
            case ASK_AGAIN -> new RepeatedAsking(target, first)::start;
            case PARTIAL_FRAMES -> () -> PartialFrames.hold(target, identities);
            case ALTERNATE_FETCHES -> new FetchingFollower(target, first)::alternateFetches;
            case REPEATED_POSITIONS -> new FetchingFollower(target, first)::repeatPositions;
            case BULK_FETCHES -> new FetchingFollower(target, first)::fetchBatchesInBulk;
            case BULK_DECISIONS -> new FetchingFollower(target, first)::fetchDecisions;
        };
    }
}
