package io.quorate.ordering.admission;

import static java.util.Objects.requireNonNullElse;

import io.quorate.accounting.IdentityAccount;
import io.quorate.accounting.IdentityAccounts;
import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.host.ReplicaSettings;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.message.ClientMessage;
import io.quorate.message.ClientMessage.AskAgain;
import io.quorate.message.ClientMessage.Submit;
import io.quorate.message.Message;
import io.quorate.message.ReplyMessage.Expired;
import io.quorate.message.ReplyMessage.Notice;
import io.quorate.message.ReplyMessage.Opened;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.batch.OpenSessionBundle;
import io.quorate.protocol.batch.ReconfigurationBundle;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.batch.SessionId;
import io.quorate.protocol.limits.HeapShares;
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
public final class ClientAdmission implements Ledger.Listener {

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

    private final ReplicaHost host;
    private final Digest clusterId;
    private final PendingBundles pending;
    private final ReplyRouter replies;
    private final IdentityAccounts accounts;
    private final Map<ClientConnectionId, Connection> connections = new LinkedHashMap<>();
    private final Map<Digest, ClientConnectionId> opening = new HashMap<>();
    private final Map<SessionId, ClientConnectionId> callers = new HashMap<>();
    private final BundlesAwaitingSession early;
    private long instance;
    private boolean identitiesChanged;

    /** The agreed heap that clients were last told of. */
    private @Nullable HeapShares heap;

    public ClientAdmission(ReplicaAccounts accounts, Digest clusterId, PendingBundles pending, ReplyRouter replies) {
        this.host = accounts.host();
        this.clusterId = clusterId;
        this.pending = pending;
        this.replies = replies;
        this.accounts = accounts.identities();
        this.early = new BundlesAwaitingSession(host.settings().heap().pendingBytes() / 3);
    }

    public void onConnected(ClientConnectionId caller, Ledger ledger) {
        instance = ledger.instance();
        connections.put(caller, new Connection());
        sendNotice(caller, ledger);
    }

    /** Checks again whether the client is admitted, and sends it a notice of that, the current view and the limits. */
    public void sendNotice(ClientConnectionId caller, Ledger ledger) {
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
    public boolean admits(ClientConnectionId caller, Message message, Ledger ledger) {
        Connection connection = connections.get(caller);
        if (connection == null) {
            return false;
        }
        IdentityAccount account = connection.admitted ? accounts.of(caller.identity()) : accounts.ofRevoked(caller);
        account.onMessage(caller, message, ledger.instance());
        if (!connection.admitted) {
            account.onRejected();
            account.onWasted(message.encodedBytes());
            sendNotice(caller, ledger);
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
    public void onTick(Ledger ledger, long executed, long questions) {

        accounts.onTick(ledger.instance(), executed, questions, id -> {
            LedgerSession session = ledger.session(id);
            return session == null ? Long.MAX_VALUE : session.next();
        });
        early.expire(host.now() - host.settings().timeoutMillis(), this::chargeWaste);
    }

    private void chargeWaste(ClientConnectionId caller, Submit submit) {
        accounts.of(caller.identity()).onWasted(submit.bundle().size());
    }

    /** Counts and charges an invalid message. */
    public void reject(ClientConnectionId caller) {
        host.countClientRejection();
        accounts.of(caller.identity()).onRejected();
    }

    /**
     * Catches up with the ledger: sends every client a new notice if the view, the identities or the heap have changed,
     * and admits the bundles that waited for their session.
     */
    public void onDecided(Ledger ledger, boolean newView) {
        instance = ledger.instance();
        if (newView || identitiesChanged || !Objects.equals(heap, ledger.agreedHeap())) {
            heap = ledger.agreedHeap();
            identitiesChanged = false;
            pending.onIdentitiesChanged();
            connections.keySet().forEach(caller -> sendNotice(caller, ledger));
        }
        early.retry(instance, (caller, submit) -> onSubmit(caller, submit, ledger));
    }

    public void onClosed(ClientConnectionId caller) {
        Connection connection = connections.remove(caller);
        if (connection != null) {

            release(caller, connection);
        }
    }

    private void release(ClientConnectionId caller, Connection connection) {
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

    public void onSubmit(ClientConnectionId caller, Submit submit, Ledger ledger) {
        Connection connection = connections.get(caller);
        if (connection == null) {
            return;
        }
        boolean isNew = false;
        if (submit.bundle() instanceof RequestBundle requests) {
            isNew = onRequests(caller, connection, submit, requests, ledger);
        } else if (submit.bundle() instanceof OpenSessionBundle open
                && open.identity().equals(caller.identity())) {
            onOpen(caller, connection, open, ledger);
        } else if (submit.bundle() instanceof ReconfigurationBundle
                && caller.identity().equals(IdentityKeyUpdate.ADMINISTRATOR)) {
            pending.onSubmitted(submit.bundle());
            sendNotice(caller, ledger);
        } else {
            reject(caller);
        }
        if (!isNew) {
            chargeWaste(caller, submit);
        }
    }

    private void onOpen(ClientConnectionId caller, Connection connection, OpenSessionBundle open, Ledger ledger) {
        Digest claim = open.claim();
        LedgerSession session = ledger.sessionClaimedBy(claim);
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
    private boolean onRequests(
            ClientConnectionId caller, Connection connection, Submit submit, RequestBundle requests, Ledger ledger) {
        SessionId id = requests.session();
        if (id.instance() > ledger.instance()) {
            boolean kept = pending.isWithinLimits(requests) && early.keep(caller, submit, id.instance(), host.now());
            if (!kept) {
                host.count(CountedEvent.SHED);
            }
            return kept;
        }
        LedgerSession session = sessionOf(caller, id, ledger);
        if (session == null) {
            return false;
        }
        boolean isNew =
                (connection.session == null || id.equals(connection.session)) && requests.number() >= connection.unseen;
        attach(caller, connection, id);
        connection.unseen = Math.max(connection.unseen, requests.number() + 1);
        if (replies.route(id, caller, submit.replier())) {
            replies.onRepliesMissed(caller, id, requests.acknowledged(), session.next() - 1, false);
        } else if (submit.repeat()) {
            replies.onRepliesMissed(
                    caller, id, requests.number(), Math.min(requests.number(), session.next() - 1), false);
        }
        return pending.onSubmitted(requests) && isNew;
    }

    private void attach(ClientConnectionId caller, Connection connection, SessionId id) {
        if (!id.equals(connection.session)) {
            release(caller, connection);
            connection.session = id;
        }
        callers.put(id, caller);
    }

    public void onAskLate(ClientConnectionId caller, ClientMessage.AskLate ask, Ledger ledger) {
        Connection connection = connections.get(caller);
        SessionId id = ask.session();
        if (connection != null && id.instance() <= ledger.instance() && sessionOf(caller, id, ledger) != null) {
            attach(caller, connection, id);
            replies.route(id, caller, ask.replier());
            replies.onLateRepliesMissed(caller, id, ask.whole());
        }
    }

    public void onAskAgain(ClientConnectionId caller, AskAgain ask, Ledger ledger) {
        if (ask.session().instance() <= ledger.instance() && sessionOf(caller, ask.session(), ledger) != null) {
            replies.onRepliesMissed(caller, ask.session(), ask.number(), ask.number(), true);
        }
    }

    public int connectionCount() {
        return connections.size();
    }

    private @Nullable LedgerSession sessionOf(ClientConnectionId caller, SessionId id, Ledger ledger) {
        LedgerSession session = ledger.session(id);
        if (session == null) {
            host.network().reply(caller, new Expired(id));
        } else if (!session.identity().equals(caller.identity())) {
            reject(caller);
            return null;
        }
        return session;
    }

    @Override
    public void onOpened(LedgerSession session) {
        Digest claim = session.claim();
        ClientConnectionId caller = opening.remove(claim);
        if (caller != null) {
            host.network().reply(caller, new Opened(claim, session.id()));
        }
    }

    @Override
    public void onRequests(LedgerSession session, RequestBundle requests) {
        accounts.onDecided(instance + 1, session.identity(), requests);
    }

    @Override
    public void onIdentitiesChanged() {
        identitiesChanged = true;
    }

    @Override
    public void onExpired(LedgerSession session) {
        host.count(CountedEvent.SESSION_EXPIRED);
    }

    @Override
    public void onEnded(LedgerSession session) {
        pending.onEnded(session.id());
        ClientConnectionId caller = callers.remove(session.id());
        if (caller != null) {
            host.network().reply(caller, new Expired(session.id()));
        }
    }
}
