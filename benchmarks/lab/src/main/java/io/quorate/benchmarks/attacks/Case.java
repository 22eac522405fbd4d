package io.quorate.benchmarks.attacks;

import static io.quorate.benchmarks.faulty.Tactic.ALTERNATE_FETCHES;
import static io.quorate.benchmarks.faulty.Tactic.ASK_AGAIN;
import static io.quorate.benchmarks.faulty.Tactic.AUDITS;
import static io.quorate.benchmarks.faulty.Tactic.BULK_DECISIONS;
import static io.quorate.benchmarks.faulty.Tactic.BULK_FETCHES;
import static io.quorate.benchmarks.faulty.Tactic.CHECKPOINTS;
import static io.quorate.benchmarks.faulty.Tactic.LARGE_COMMANDS;
import static io.quorate.benchmarks.faulty.Tactic.LARGE_RESULTS;
import static io.quorate.benchmarks.faulty.Tactic.LEADER_ONLY_SESSIONS;
import static io.quorate.benchmarks.faulty.Tactic.PARTIAL_FRAMES;
import static io.quorate.benchmarks.faulty.Tactic.REPEATED_POSITIONS;

import io.quorate.benchmarks.faulty.Censorship;
import io.quorate.benchmarks.faulty.Tactic;
import io.quorate.chain.Limits;
import java.util.List;

/**
 * One named case of {@code scripts/attacks}: which parties misbehave, and how.
 *
 * @param commandBytes the size of the correct clients' commands; some tactics do harm only beside large ones
 * @param revoked whether the faulty clients are revoked before they begin
 */
record Case(String name, Censorship censorship, List<Tactic> tactics, int commandBytes, boolean revoked) {
    static final int SMALL_BYTES = 256;
    static final int LARGE_BYTES = 3 * Limits.MIB;

    static final List<Case> ALL = List.of(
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
            of("censor").ledBy(Censorship.PLAIN),
            of("hidden-censor").ledBy(Censorship.HIDDEN),
            of("mix-censor", LEADER_ONLY_SESSIONS, ASK_AGAIN, AUDITS).ledBy(Censorship.HIDDEN));

    static Case named(String name) {
        return ALL.stream()
                .filter(each -> each.name.equals(name))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException(
                        "The case '" + name + "' is unknown. Choose from " + names() + "."));
    }

    static List<String> names() {
        return ALL.stream().map(Case::name).toList();
    }

    FaultyReplica faultyReplica() {
        if (censorship != Censorship.NONE) {
            return FaultyReplica.LEADER;
        }
        return tactics.stream().anyMatch(Tactic::isFollower) ? FaultyReplica.FOLLOWER : FaultyReplica.NONE;
    }

    private static Case of(String name, Tactic... tactics) {
        return new Case(name, Censorship.NONE, List.of(tactics), SMALL_BYTES, false);
    }

    private Case besideLargeCommands() {
        return new Case(name, censorship, tactics, LARGE_BYTES, revoked);
    }

    private Case afterRevocation() {
        return new Case(name, censorship, tactics, commandBytes, true);
    }

    private Case ledBy(Censorship leader) {
        return new Case(name, leader, tactics, commandBytes, revoked);
    }
}
