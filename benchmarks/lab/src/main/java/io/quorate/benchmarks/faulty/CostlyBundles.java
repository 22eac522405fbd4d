package io.quorate.benchmarks.faulty;

import static io.quorate.benchmarks.faulty.ScriptedSession.echo;

import io.quorate.chain.Limits;
import io.quorate.chain.Operation;
import io.quorate.chain.Request;
import io.quorate.identity.Identity;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The attacks that send valid bundles which cost the replicas much more than their sender. Each method opens the
 * sessions that it needs, and returns the action that starts the sending.
 */
final class CostlyBundles {
    private static final int LEADER_ONLY_SESSIONS = 60;
    private static final long LEADER_ONLY_PAUSE_MILLIS = 100;
    private static final int RESULT_SESSIONS = 10;
    private static final int SNAPSHOTS_AT_ONCE = 10;

    /** Requests for snapshots that share a batch share one snapshot, so they leave about an instance apart. */
    private static final long SNAPSHOT_PAUSE_MILLIS = 7;

    private CostlyBundles() {}

    /**
     * Sends bundles to the leader alone. They are too large to go inside a proposal, so the followers have to fetch
     * each of them.
     */
    static Runnable toLeaderOnly(Target target, Identity identity) {
        List<ScriptedSession> sessions = sessionsWithLeader(target, identity, LEADER_ONLY_SESSIONS);
        List<Request> command = List.of(echo(3000, 0));
        return () -> sessions.forEach(session -> {
            Cue.repeat("leader-only", LEADER_ONLY_SESSIONS * LEADER_ONLY_PAUSE_MILLIS, () -> call(session, command));
            Cue.sleep(LEADER_ONLY_PAUSE_MILLIS);
        });
    }

    static Runnable largeCommands(Target target, Identity identity) {
        ScriptedSession session = new ScriptedSession(target, identity, target::running);
        List<Request> command = List.of(echo(3 * Limits.MIB, 0));
        return () -> Cue.repeat("large-commands", 500, () -> call(session, command));
    }

    /**
     * Asks for 600 MiB of results at once. The bundles are signed first and then sent together, so that they share a
     * batch.
     */
    static Runnable largeResults(Target target, Identity identity) {
        List<ScriptedSession> sessions = sessionsWithLeader(target, identity, RESULT_SESSIONS);
        List<Request> commands = Collections.nCopies(4, echo(0, 15 * Limits.MIB));
        return () -> Cue.repeat("large-results", 100, () -> {
            List<Runnable> sendings =
                    sessions.stream().map(session -> session.prepare(commands)).toList();
            sendings.forEach(Runnable::run);
            sessions.forEach(ScriptedSession::awaitResults);
        });
    }

    /**
     * Asks for checkpoints or audits again and again. It first leaves 40 MB of results unacknowledged, because those
     * are part of every snapshot, however small the service's state is.
     */
    static Runnable snapshots(Target target, List<Identity> identities, Operation operation) {
        ScriptedSession holder = new ScriptedSession(target, identities.get(0), target::running);
        List<ScriptedSession> askers = identities.stream()
                .map(identity -> new ScriptedSession(target, identity, target::running))
                .toList();
        List<Request> request = List.of(new Request(operation, new byte[0]));
        return () -> {
            call(holder, Collections.nCopies(4, echo(0, 10_000_000)));
            askers.forEach(asker -> Cue.repeat("snapshots", 100, () -> {
                for (int i = 0; i < SNAPSHOTS_AT_ONCE; i++) {
                    asker.send(request);
                    Cue.sleep(SNAPSHOT_PAUSE_MILLIS);
                }
                asker.awaitResults();
            }));
        };
    }

    private static List<ScriptedSession> sessionsWithLeader(Target target, Identity identity, int count) {
        return Stream.generate(() -> new ScriptedSession(target, identity, () -> List.of(target.leader())))
                .limit(count)
                .toList();
    }

    private static void call(ScriptedSession session, List<Request> requests) {
        session.send(requests);
        session.awaitResults();
    }
}
