package io.quorate.benchmarks.faulty.traffic;

import static io.quorate.benchmarks.faulty.traffic.ScriptedRawSession.echo;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.identity.PartyIdentity;
import io.quorate.protocol.batch.ClientRequest;
import io.quorate.protocol.batch.RequestKind;
import io.quorate.protocol.limits.ProtocolLimits;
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
    static Runnable toLeaderOnly(AttackTarget target, PartyIdentity identity) {
        List<ScriptedRawSession> sessions = sessionsWithLeader(target, identity, LEADER_ONLY_SESSIONS);
        List<ClientRequest> command = List.of(echo(3000, 0));
        return () -> sessions.forEach(session -> {
            FaultyProcessControl.repeat(
                    "leader-only", LEADER_ONLY_SESSIONS * LEADER_ONLY_PAUSE_MILLIS, () -> call(session, command));
            FaultyProcessControl.sleep(LEADER_ONLY_PAUSE_MILLIS);
        });
    }

    static Runnable largeCommands(AttackTarget target, PartyIdentity identity) {
        ScriptedRawSession session = new ScriptedRawSession(target, identity, target::running);
        List<ClientRequest> command = List.of(echo(3 * ProtocolLimits.MIB, 0));
        return () -> FaultyProcessControl.repeat("large-commands", 500, () -> call(session, command));
    }

    /**
     * Asks for 600 MiB of results at once. The bundles are signed first and then sent together, so that they share a
     * batch.
     */
    static Runnable largeResults(AttackTarget target, PartyIdentity identity) {
        List<ScriptedRawSession> sessions = sessionsWithLeader(target, identity, RESULT_SESSIONS);
        List<ClientRequest> commands = Collections.nCopies(4, echo(0, 15 * ProtocolLimits.MIB));
        return () -> FaultyProcessControl.repeat("large-results", 100, () -> {
            List<Runnable> sendings =
                    sessions.stream().map(session -> session.prepare(commands)).toList();
            sendings.forEach(Runnable::run);
            sessions.forEach(ScriptedRawSession::awaitResults);
        });
    }

    /**
     * Asks for checkpoints or audits again and again. It first leaves 40 MB of results unacknowledged, because those
     * are part of every snapshot, however small the service's state is.
     */
    static Runnable snapshots(AttackTarget target, List<PartyIdentity> identities, RequestKind operation) {
        ScriptedRawSession holder = new ScriptedRawSession(target, identities.get(0), target::running);
        List<ScriptedRawSession> askers = identities.stream()
                .map(identity -> new ScriptedRawSession(target, identity, target::running))
                .toList();
        List<ClientRequest> request = List.of(new ClientRequest(operation, new byte[0]));
        return () -> {
            call(holder, Collections.nCopies(4, echo(0, 10_000_000)));
            askers.forEach(asker -> FaultyProcessControl.repeat("snapshots", 100, () -> {
                for (int i = 0; i < SNAPSHOTS_AT_ONCE; i++) {
                    asker.send(request);
                    FaultyProcessControl.sleep(SNAPSHOT_PAUSE_MILLIS);
                }
                asker.awaitResults();
            }));
        };
    }

    private static List<ScriptedRawSession> sessionsWithLeader(AttackTarget target, PartyIdentity identity, int count) {
        return Stream.generate(() -> new ScriptedRawSession(target, identity, () -> List.of(target.leader())))
                .limit(count)
                .toList();
    }

    private static void call(ScriptedRawSession session, List<ClientRequest> requests) {
        session.send(requests);
        session.awaitResults();
    }
}
