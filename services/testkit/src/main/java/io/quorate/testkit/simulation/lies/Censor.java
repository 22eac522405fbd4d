package io.quorate.testkit.simulation.lies;

import io.quorate.chain.Open;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.message.ClientMessage;
import io.quorate.message.PeerMessage;
import io.quorate.testkit.simulation.world.Envelope;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Hides every bundle of one identity from its replica, whether the client sends it or a peer forwards it. As the
 * leader, that replica then never orders them.
 */
public final class Censor implements Liar {
    private final Means means;
    private final Set<SessionId> sessions = new HashSet<>();
    private @Nullable String victim;

    /** Censors the first identity that it hears from. */
    Censor(Means means) {
        this(means, null);
    }

    public Censor(Means means, @Nullable String victim) {
        this.means = means;
        this.victim = victim;
    }

    @Override
    public boolean admit(Envelope incoming) {
        boolean censored = false;
        if (incoming.message() instanceof ClientMessage.Submit submit) {
            String identity = means.identity(incoming.from());
            victim = victim == null ? identity : victim;
            censored = identity.equals(victim);
            if (censored && submit.bundle() instanceof Requests requests) {
                sessions.add(requests.session());
            }
        } else if (incoming.message() instanceof PeerMessage.Forward forward) {
            censored = (forward.bundle() instanceof Requests requests && sessions.contains(requests.session()))
                    || (forward.bundle() instanceof Open open && open.identity().equals(victim));
        }
        if (censored) {
            means.count(Lie.CENSORSHIP);
        }
        return !censored;
    }
}
