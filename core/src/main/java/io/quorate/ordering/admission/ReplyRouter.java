package io.quorate.ordering.admission;

import io.quorate.host.ClientConnectionId;
import io.quorate.protocol.batch.SessionId;

/**
 * Tells execution, which holds the results, on which connection each session wants them. It is called on the ordering
 * thread and must not wait.
 */
public interface ReplyRouter {
    /**
     * Sends a session's replies to this connection from now on.
     *
     * @param replier the replica that is to send large results whole, while the others send digests
     * @return whether the route has changed, so that the client may have missed replies
     */
    boolean route(SessionId session, ClientConnectionId caller, int replier);

    /** Forgets a session's route, unless the session has moved to another connection. */
    void unroute(SessionId session, ClientConnectionId caller);

    /**
     * Sends again the stored replies to a session's bundles from {@code first} to {@code last}, inclusive.
     *
     * @param whole whether to send large results whole even if this replica is not the session's replier
     */
    void onRepliesMissed(ClientConnectionId caller, SessionId session, long first, long last, boolean whole);

    /** Sends again the answers to a session's parked commands. */
    void onLateRepliesMissed(ClientConnectionId caller, SessionId session, boolean whole);
}
