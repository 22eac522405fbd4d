package io.quorate.benchmarks.faulty.traffic;

import io.quorate.benchmarks.faulty.FaultyProcessControl;
import io.quorate.identity.PartyIdentity;
import io.quorate.message.ClientMessage;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A client that asks every replica for one large result again and again, and throws the answers away. */
final class RepeatedResultFetcher {
    private static final int CONNECTIONS = 4;
    private static final int QUESTIONS_AT_ONCE = 10;
    private static final long PAUSE_MILLIS = 100;

    private final ScriptedRawSession session;
    private final List<ReconnectingRawLink> links = new ArrayList<>();

    RepeatedResultFetcher(AttackTarget target, PartyIdentity identity) {
        session = new ScriptedRawSession(target, identity, target::running);
        for (int replica : target.running()) {
            links.add(session.link(replica));
            for (int i = 1; i < CONNECTIONS; i++) {
                links.add(new ReconnectingRawLink(target, identity, replica, RawLink.Purpose.CLIENT, null));
            }
        }
    }

    void start() {
        session.send(List.of(ScriptedRawSession.echo(0, 15 * ProtocolLimits.MIB)));
        session.awaitResults();
        List<byte[]> questions =
                Collections.nCopies(QUESTIONS_AT_ONCE, RawLink.frame(new ClientMessage.AskAgain(session.id(), 0)));
        for (ReconnectingRawLink link : links) {
            link.stopListening();
            FaultyProcessControl.repeat("ask-again", PAUSE_MILLIS, () -> link.send(questions));
        }
    }
}
