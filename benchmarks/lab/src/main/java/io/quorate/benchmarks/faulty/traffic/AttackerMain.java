package io.quorate.benchmarks.faulty.traffic;

import io.quorate.Credentials;
import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.identity.CredentialsPem;
import io.quorate.identity.PartyIdentity;
import io.quorate.protocol.batch.RequestKind;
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
public final class AttackerMain {
    /** The line that it prints once it is prepared. */
    public static final String READY = "ready";

    /** The line of input that starts the misbehaviour. Any other line is the id of a new leader. */
    public static final String START = "start";

    private AttackerMain() {}

    /**
     * Takes the ids of the running replicas, the leader's id, and for each {@link AttackTactic} an argument {@code
     * TACTIC=FILE,...} with its credentials. Lists are separated by commas. Its last line says what it did.
     */
    public static void main(String[] arguments) throws IOException {
        AttackTarget target = new AttackTarget(
                Stream.of(arguments[0].split(",")).map(Integer::valueOf).toList(), Integer.parseInt(arguments[1]));
        List<Runnable> starts = new ArrayList<>();
        for (String argument : List.of(arguments).subList(2, arguments.length)) {
            String[] parts = argument.split("=", 2);
            List<PartyIdentity> identities = new ArrayList<>();
            for (String file : parts[1].split(",", -1)) {
                identities.add(CredentialsPem.decode(Credentials.fromPem(Files.readString(Path.of(file))), file));
            }
            identities.forEach(RawLink::requireLoopback);
            starts.add(prepare(AttackTactic.valueOf(parts[0]), target, identities));
        }
        System.out.println(READY);
        FaultyProcessControl.followLines(line -> {
            if (line.equals(START)) {
                starts.forEach(start -> FaultyProcessControl.background("start", start));
            } else {
                target.onLeader(Integer.parseInt(line));
            }
        });
        System.out.println(target);
        Runtime.getRuntime().halt(0);
    }

    /** Makes the connections and sessions that a tactic needs, and returns the action that starts it. */
    private static Runnable prepare(AttackTactic tactic, AttackTarget target, List<PartyIdentity> identities) {
        if (tactic == AttackTactic.PARTIAL_FRAMES || tactic == AttackTactic.LARGE_COMMANDS) {
            CipherWarmUp.run();
        }
        PartyIdentity first = identities.get(0);
        return switch (tactic) {
            case LEADER_ONLY_SESSIONS -> CostlyBundles.toLeaderOnly(target, first);
            case LARGE_COMMANDS -> CostlyBundles.largeCommands(target, first);
            case LARGE_RESULTS -> CostlyBundles.largeResults(target, first);
            case CHECKPOINTS -> CostlyBundles.snapshots(target, identities, RequestKind.CHECKPOINT);
            case AUDITS -> CostlyBundles.snapshots(target, identities, RequestKind.AUDIT);
            case ASK_AGAIN -> new RepeatedResultFetcher(target, first)::start;
            case PARTIAL_FRAMES -> () -> PartialFrameAttack.hold(target, identities);
            case ALTERNATE_FETCHES -> new FetchingFollower(target, first)::alternateFetches;
            case REPEATED_POSITIONS -> new FetchingFollower(target, first)::repeatPositions;
            case BULK_FETCHES -> new FetchingFollower(target, first)::fetchBatchesInBulk;
            case BULK_DECISIONS -> new FetchingFollower(target, first)::fetchDecisions;
        };
    }
}
