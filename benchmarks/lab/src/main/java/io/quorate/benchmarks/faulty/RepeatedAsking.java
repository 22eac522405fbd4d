package io.quorate.benchmarks.faulty;

import io.quorate.chain.Limits;
import io.quorate.identity.Identity;
import io.quorate.message.ClientMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A client that asks every replica for one large result again and again, and throws the answers away. */
final class RepeatedAsking {
    private static final int CONNECTIONS = 4;
    private static final int QUESTIONS_AT_ONCE = 10;
    private static final long PAUSE_MILLIS = 100;

    private final ScriptedSession session;
    private final List<LastingLink> links = new ArrayList<>();

    RepeatedAsking(Target target, Identity identity) {
        session = new ScriptedSession(target, identity, target::running);
        for (int replica : target.running()) {
            links.add(session.link(replica));
            for (int i = 1; i < CONNECTIONS; i++) {
                links.add(new LastingLink(target, identity, replica, RawLink.Purpose.CLIENT, null));
            }
        }
    }

    void start() {
        session.send(List.of(ScriptedSession.echo(0, 15 * Limits.MIB)));
        session.awaitResults();
        List<byte[]> questions =
                Collections.nCopies(QUESTIONS_AT_ONCE, RawLink.frame(new ClientMessage.AskAgain(session.id(), 0)));
        for (LastingLink link : links) {
            link.stopListening();
            Cue.repeat("ask-again", PAUSE_MILLIS, () -> link.send(questions));
        }
    }
}
