package io.quorate.benchmarks.attacks;

import static io.quorate.benchmarks.faulty.traffic.AttackTactic.ALTERNATE_FETCHES;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.ASK_AGAIN;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.AUDITS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.BULK_DECISIONS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.BULK_FETCHES;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.CHECKPOINTS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.LARGE_COMMANDS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.LARGE_RESULTS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.LEADER_ONLY_SESSIONS;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.PARTIAL_FRAMES;
import static io.quorate.benchmarks.faulty.traffic.AttackTactic.REPEATED_POSITIONS;

import io.quorate.benchmarks.faulty.replicas.CensorshipMode;
import io.quorate.benchmarks.faulty.traffic.AttackTactic;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.List;

/**
 * One named case of {@code scripts/attacks}: which parties misbehave, and how.
 *
 * @param commandBytes the size of the correct clients' commands; some tactics do harm only beside large ones
 * @param revoked whether the faulty clients are revoked before they begin
 */
record AttackCase(
        String name, CensorshipMode censorship, List<AttackTactic> tactics, int commandBytes, boolean revoked) {
    static final int SMALL_BYTES = 256;
    static final int LARGE_BYTES = 3 * ProtocolLimits.MIB;

    static final List<AttackCase> ALL = List.of(
            of("none"),
            of("sessions", LEADER_ONLY_SESSIONS),
            of("ask-again", ASK_AGAIN),
            of("checkpoints", CHECKPOINTS),
            of("audits", AUDITS),
            of("results", LARGE_RESULTS),
            of("partial-frames", PARTIAL_FRAMES).besideLargeCommands(),
            of("revoked-frames", PARTIAL_FRAMES).besideLargeCommands().afterRevocation(),
            of("mix-clients", LEADER_ONLY_SESSIONS, ASK_AGAIN, CHECKPOINTS, LARGE_RESULTS),
            of("fetches", ALTERNATE_FETCHES).besideLargeCommands(),
            of("positions", REPEATED_POSITIONS).besideLargeCommands(),
            of("bulk-fetches", BULK_FETCHES).besideLargeCommands(),
            of("bulk-decisions", BULK_DECISIONS).besideLargeCommands(),
            of("mix-follower", ALTERNATE_FETCHES, LARGE_COMMANDS, LEADER_ONLY_SESSIONS, CHECKPOINTS),
            of("censor").ledBy(CensorshipMode.PLAIN),
            of("hidden-censor").ledBy(CensorshipMode.HIDDEN),
            of("mix-censor", LEADER_ONLY_SESSIONS, ASK_AGAIN, AUDITS).ledBy(CensorshipMode.HIDDEN));

    static AttackCase named(String name) {
        return ALL.stream()
                .filter(each -> each.name.equals(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "The case '" + name + "' is unknown. Choose from " + names() + "."));
    }

    static List<String> names() {
        return ALL.stream().map(AttackCase::name).toList();
    }

    FaultyReplicaRole faultyReplica() {
        if (censorship != CensorshipMode.NONE) {
            return FaultyReplicaRole.LEADER;
        }
        return tactics.stream().anyMatch(AttackTactic::isFollower)
                ? FaultyReplicaRole.FOLLOWER
                : FaultyReplicaRole.NONE;
    }

    private static AttackCase of(String name, AttackTactic... tactics) {
        return new AttackCase(name, CensorshipMode.NONE, List.of(tactics), SMALL_BYTES, false);
    }

    private AttackCase besideLargeCommands() {
        return new AttackCase(name, censorship, tactics, LARGE_BYTES, revoked);
    }

    private AttackCase afterRevocation() {
        return new AttackCase(name, censorship, tactics, commandBytes, true);
    }

    private AttackCase ledBy(CensorshipMode leader) {
        return new AttackCase(name, leader, tactics, commandBytes, revoked);
    }
}
