package io.quorate.execution.replies;

import io.quorate.host.ClientConnectionId;
import io.quorate.protocol.batch.SessionId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Maps each session to the connection on which its client is, and to the replica that the client has asked for full
 * results. The ordering thread writes it and the execution thread reads it.
 */
public final class ReplyRoutes {
    record Route(ClientConnectionId caller, int replier) {}

    private final Map<SessionId, Route> routes = new ConcurrentHashMap<>();

    /** Sets a session's route, and returns whether its connection is new. */
    public boolean set(SessionId session, ClientConnectionId caller, int replier) {
        Route before = routes.put(session, new Route(caller, replier));
        return before == null || !before.caller().equals(caller);
    }

    public boolean leadsTo(SessionId session, ClientConnectionId caller) {
        Route route = routes.get(session);
        return route != null && route.caller().equals(caller);
    }

    public void clear(SessionId session, ClientConnectionId caller) {
        routes.computeIfPresent(session, (id, route) -> route.caller().equals(caller) ? null : route);
    }

    @Nullable
    Route of(SessionId session) {
        return routes.get(session);
    }
}
