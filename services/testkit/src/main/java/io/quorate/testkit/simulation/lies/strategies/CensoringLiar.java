package io.quorate.testkit.simulation.lies.strategies;

import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.testkit.simulation.lies.Liar;
import io.quorate.testkit.simulation.lies.LiarTools;
import io.quorate.testkit.simulation.lies.Lie;
import io.quorate.testkit.simulation.world.SentMessage;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hides every bundle of one identity from its replica, whether the client sends it or a peer forwards it. As the
 * leader, that replica then never orders them.
 */
public final class CensoringLiar implements Liar {
    private final LiarTools tools;
    private final Set<SessionId> sessions = new HashSet<>();
    private @Nullable String victim;

    /** Censors the first identity that it hears from. */
    CensoringLiar(LiarTools tools) {
        this(tools, null);
    }

    public CensoringLiar(LiarTools tools, @Nullable String victim) {
        this.tools = tools;
        this.victim = victim;
    }

    @Override
    public boolean admit(SentMessage incoming) {
        boolean censored = false;
        if (incoming.message() instanceof ClientMessage.Submit submit) {
            String identity = tools.identity(incoming.from());
            victim = victim == null ? identity : victim;
            censored = identity.equals(victim);
            if (censored && submit.bundle() instanceof RequestBundle requests) {
                sessions.add(requests.session());
            }
        } else if (incoming.message() instanceof PeerMessage.Forward forward) {
            censored = (forward.bundle() instanceof RequestBundle requests && sessions.contains(requests.session()))
                    || (forward.bundle() instanceof OpenSessionBundle open
                            && open.identity().equals(victim));
        }
        if (censored) {
            tools.count(Lie.CENSORSHIP);
        }
        return !censored;
    }
}
