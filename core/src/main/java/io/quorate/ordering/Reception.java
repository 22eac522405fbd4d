package io.quorate.ordering;

import static java.util.Objects.requireNonNullElse;

import io.quorate.accounting.Accounts;
import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.chain.Change;
import io.quorate.chain.HeapShares;
import io.quorate.chain.Open;
import io.quorate.chain.Order;
import io.quorate.chain.Requests;
import io.quorate.chain.SessionId;
import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.message.ClientMessage;
import io.quorate.message.ClientMessage.AskAgain;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage.Expired;
import io.quorate.message.ReplyMessage.Notice;
import io.quorate.message.ReplyMessage.Opened;
import io.quorate.ordering.admission.ReplyRouter;
import io.quorate.ordering.pending.Pending;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Admits clients' bundles to ordering. It tracks which session each connection serves, tells clients when their session
 * opens or ends, and charges each message to the identity that sent it.
 *
 * <p>Only the identity that opened a session may use it, or one client could read another's results. A connection whose
 * key has been revoked gets nothing but a notice that says so.
 */
final class Reception implements Ledger.Listener {

    /**
     * The state of one connection. It serves one session at a time, which limits what a client can make a replica
     * remember.
     */
    private static final class Connection {

        /** Whether the connection's key currently speaks for its identity. */
        boolean admitted;

        /** The session's bundles below this number have come on this connection before. */
        long unseen;

        @Nullable
        Digest opening;

        @Nullable
        SessionId session;
    }

    private final Host host;
    private final Digest clusterId;
    private final Pending pending;
    private final ReplyRouter replies;
    private final IdentityAccounts accounts;
    private final Map<Caller, Connection> connections = new LinkedHashMap<>();
    private final Map<Digest, Caller> opening = new HashMap<>();
    private final Map<SessionId, Caller> callers = new HashMap<>();
    private final EarlyBundles early;
    private long instance;
    private boolean identitiesChanged;

    /** The agreed heap that clients were last told of. */
    private @Nullable HeapShares heap;

    Reception(Accounts accounts, Digest clusterId, Pending pending, ReplyRouter replies) {
        this.host = accounts.host();
        this.clusterId = clusterId;
        this.pending = pending;
        this.replies = replies;
        this.accounts = accounts.identities();
        this.early = new EarlyBundles(host.settings().heap().pendingBytes() / 3);
    }

    void onConnected(Caller caller, Ledger ledger) {
        instance = ledger.instance();
        connections.put(caller, new Connection());
        remind(caller, ledger);
    }

    /** Checks again whether the client is admitted, and sends it a notice of that, the current view and the limits. */
    void remind(Caller caller, Ledger ledger) {
        Connection connection = connections.get(caller);
        if (connection != null) {
            connection.admitted = ledger.admits(caller.identity(), caller.key());
            ReplicaSettings own = host.settings();
            host.network()
                    .reply(
                            caller,
                            new Notice(
                                    clusterId,
                                    ledger.view().number(),
                                    own.signed(),
                                    own.maxRequestBytes(),
                                    requireNonNullElse(ledger.agreedHeap(), own.heap())
                                            .heapBytes(),
                                    connection.admitted));
        }
    }

    /** Charges a message before it is handled, and returns false if its sender has been revoked or has disconnected. */
    boolean admits(Caller caller, Message message, Ledger ledger) {
        Connection connection = connections.get(caller);
        if (connection == null) {
            return false;
        }
        IdentityAccount account = connection.admitted ? accounts.of(caller.identity()) : accounts.ofRevoked(caller);
        account.onMessage(caller, message, ledger.instance());
        if (!connection.admitted) {
            account.onRejected();
            account.onWasted(message.encodedBytes());
            remind(caller, ledger);
        }
        accounts.enforce(account);
        return connection.admitted;
    }

    /**
     * Updates the identities' accounts, and drops the bundles that have waited too long for their session.
     *
     * @param executed the last instance that has been executed
     * @param questions how many queries have been answered without ordering since this replica started
     */
    void onTick(Ledger ledger, long executed, long questions) {

        accounts.onTick(ledger.instance(), executed, questions, id -> {
            Session session = ledger.session(id);
            return session == null ? Long.MAX_VALUE : session.next();
        });
        early.expire(host.now() - host.settings().timeoutMillis(), this::chargeWaste);
    }

    private void chargeWaste(Caller caller, Submit submit) {
        accounts.of(caller.identity()).onWasted(submit.bundle().size());
    }

    /** Counts and charges an invalid message. */
    void reject(Caller caller) {
        host.countClientRejection();
        accounts.of(caller.identity()).onRejected();
    }

    /**
     * Catches up with the ledger: sends every client a new notice if the view, the identities or the heap have changed,
     * and admits the bundles that waited for their session.
     */
    void onDecided(Ledger ledger, boolean newView) {
        instance = ledger.instance();
        if (newView || identitiesChanged || !Objects.equals(heap, ledger.agreedHeap())) {
            heap = ledger.agreedHeap();
            identitiesChanged = false;
            pending.onIdentitiesChanged();
            connections.keySet().forEach(caller -> remind(caller, ledger));
        }
        early.retry(instance, (caller, submit) -> onSubmit(caller, submit, ledger));
    }

    void onClosed(Caller caller) {
        Connection connection = connections.remove(caller);
        if (connection != null) {

            release(caller, connection);
        }
    }

    private void release(Caller caller, Connection connection) {
        if (connection.opening != null) {
            opening.remove(connection.opening, caller);
        }
        if (connection.session != null) {
            callers.remove(connection.session, caller);
            replies.unroute(connection.session, caller);
        }
        connection.opening = null;
        connection.session = null;
        connection.unseen = 0;
    }

    void onSubmit(Caller caller, Submit submit, Ledger ledger) {
        Connection connection = connections.get(caller);
        if (connection == null) {
            return;
        }
        boolean news = false;
        if (submit.bundle() instanceof Requests requests) {
            news = onRequests(caller, connection, submit, requests, ledger);
        } else if (submit.bundle() instanceof Open open && open.identity().equals(caller.identity())) {
            onOpen(caller, connection, open, ledger);
        } else if (submit.bundle() instanceof Change && caller.identity().equals(Order.ADMINISTRATOR)) {
            pending.onSubmitted(submit.bundle());
            remind(caller, ledger);
        } else {
            reject(caller);
        }
        if (!news) {
            chargeWaste(caller, submit);
        }
    }

    private void onOpen(Caller caller, Connection connection, Open open, Ledger ledger) {
        Digest claim = open.claim();
        Session session = ledger.sessionClaimedBy(claim);
        if (session != null) {
            host.network().reply(caller, new Opened(claim, session.id()));
            return;
        }
        release(caller, connection);
        connection.opening = claim;
        opening.put(claim, caller);
        pending.onSubmitted(open);
    }

    /**
     * Admits a bundle of requests. Returns false if it is to be charged as waste, because it is a repeat, does not
     * belong to this connection's session, or exceeds a limit.
     */
    private boolean onRequests(Caller caller, Connection connection, Submit submit, Requests requests, Ledger ledger) {
        SessionId id = requests.session();
        if (id.instance() > ledger.instance()) {
            boolean kept = pending.isWithinLimits(requests) && early.keep(caller, submit, id.instance(), host.now());
            if (!kept) {
                host.count(Event.SHED);
            }
            return kept;
        }
        Session session = sessionOf(caller, id, ledger);
        if (session == null) {
            return false;
        }
        boolean news =
                (connection.session == null || id.equals(connection.session)) && requests.number() >= connection.unseen;
        attach(caller, connection, id);
        connection.unseen = Math.max(connection.unseen, requests.number() + 1);
        if (replies.route(id, caller, submit.replier())) {
            replies.onRepliesMissed(caller, id, requests.acknowledged(), session.next() - 1, false);
        } else if (submit.repeat()) {
            replies.onRepliesMissed(
                    caller, id, requests.number(), Math.min(requests.number(), session.next() - 1), false);
        }
        return pending.onSubmitted(requests) && news;
    }

    private void attach(Caller caller, Connection connection, SessionId id) {
        if (!id.equals(connection.session)) {
            release(caller, connection);
            connection.session = id;
        }
        callers.put(id, caller);
    }

    void onAskLate(Caller caller, ClientMessage.AskLate ask, Ledger ledger) {
        Connection connection = connections.get(caller);
        SessionId id = ask.session();
        if (connection != null && id.instance() <= ledger.instance() && sessionOf(caller, id, ledger) != null) {
            attach(caller, connection, id);
            replies.route(id, caller, ask.replier());
            replies.onLateRepliesMissed(caller, id, ask.whole());
        }
    }

    void onAskAgain(Caller caller, AskAgain ask, Ledger ledger) {
        if (ask.session().instance() <= ledger.instance() && sessionOf(caller, ask.session(), ledger) != null) {
            replies.onRepliesMissed(caller, ask.session(), ask.number(), ask.number(), true);
        }
    }

    int connectionCount() {
        return connections.size();
    }

    private @Nullable Session sessionOf(Caller caller, SessionId id, Ledger ledger) {
        Session session = ledger.session(id);
        if (session == null) {
            host.network().reply(caller, new Expired(id));
        } else if (!session.identity().equals(caller.identity())) {
            reject(caller);
            return null;
        }
        return session;
    }

    @Override
    public void onOpened(Session session) {
        Digest claim = session.claim();
        Caller caller = opening.remove(claim);
        if (caller != null) {
            host.network().reply(caller, new Opened(claim, session.id()));
        }
    }

    @Override
    public void onRequests(Session session, Requests requests) {
        accounts.onDecided(instance + 1, session.identity(), requests);
    }

    @Override
    public void onIdentitiesChanged() {
        identitiesChanged = true;
    }

    @Override
    public void onExpired(Session session) {
        host.count(Event.SESSION_EXPIRED);
    }

    @Override
    public void onEnded(Session session) {
        pending.onEnded(session.id());
        Caller caller = callers.remove(session.id());
        if (caller != null) {
            host.network().reply(caller, new Expired(session.id()));
        }
    }
}
