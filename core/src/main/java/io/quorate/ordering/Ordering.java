package io.quorate.ordering;

import io.quorate.accounting.Accounts;
import io.quorate.chain.Certificate;
import io.quorate.chain.Equivocation;
import io.quorate.chain.Notary;
import io.quorate.chain.Requests;
import io.quorate.chain.Subject;
import io.quorate.chain.ViewChain;
import io.quorate.chain.ViewProof;
import io.quorate.crypto.Digest;
import io.quorate.host.Caller;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.PeerMessage.History;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.RoundTrip;
import io.quorate.message.Standing;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.pending.Pending;
import io.quorate.ordering.views.ViewListener;
import io.quorate.storage.Regency;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entry point to ordering: a deterministic state machine that one thread drives with client messages, ticks and
 * notices of syncs. Messages from peers come through the {@link PeerMessageDispatcher}. After each burst of input, call
 * {@link #advance}.
 *
 * <p>This class handles the start. It waits until execution has restored the ledger. If the log is freshly formatted,
 * it also waits until a quorum reports no history, because the directory could be a second copy of one that has already
 * voted. It then creates the {@link Participant}, which does the ordering from there on.
 */
public final class Ordering {
    private static final Logger LOG = LoggerFactory.getLogger(Ordering.class);

    private final Host host;
    private final Accounts accounts;
    private final Notary notary;
    private final Outlet outlet;
    private final VoteJournal journal;
    private final View firstView;
    private final Peers peers;
    private final Roster roster;
    private final Set<Caller> waitingCallers = new LinkedHashSet<>();
    private @Nullable Ledger restored;
    private @Nullable Participant participant;
    private volatile @Nullable Pending pending;
    private long positionMillis = Long.MIN_VALUE;
    private @Nullable Position announced;

    /**
     * Whether the log is freshly formatted, and it is not yet known whether this replica has voted before from another
     * copy of it.
     */
    private boolean unproven;

    /**
     * Creates ordering for the cluster with this id.
     *
     * @param founder whether this replica keeps its log in memory and helped to make the cluster's id in this run.
     *     Its empty log is then no loss, since it cannot have voted under that id before.
     */
    public Ordering(Accounts accounts, Digest clusterId, boolean founder, Outlet outlet, ViewListener viewListener) {
        this.accounts = accounts;
        this.host = accounts.host();
        this.notary =
                new Notary(clusterId, accounts.peers().counting(host.keys().scheme()));
        this.outlet = outlet;
        this.journal =
                new VoteJournal(new HostLogWriter(host), host.storage().log().recovered());
        this.firstView = host.keys().genesis().view();
        this.peers = new Peers(host);
        this.roster = new Roster(host, notary, peers, viewListener);
        this.unproven = journal.votes().regency() == null && !journal.votes().lost();
        if (founder) {
            journal.setLost(false);
        } else if (journal.votes().lost()) {
            reportLoss("its log cannot show how it last voted");
        }
    }

    public Position position() {
        if (participant != null) {
            return participant.position();
        }
        Regency regency = journal.votes().regency();
        return new Position(
                notary.clusterId(),
                unproven ? Standing.STARTING : Standing.RECOVERING,
                regency == null ? 0 : regency.view(),
                regency == null ? 0 : regency.number(),
                journal.votes().decided(),
                true,
                false);
    }

    public int leader() {
        return participant == null ? firstView.firstLeader() : participant.leader();
    }

    /** The chain of views in the ledger, or null until this replica takes part. */
    public @Nullable ViewChain views() {
        return participant == null ? null : participant.ledger().views();
    }

    public List<RoundTrip> roundTrips() {
        return participant == null ? List.of() : participant.roundTrips();
    }

    /** What this replica has heard of the others, and what waits to be ordered. */
    public Outlook outlook() {
        return participant == null
                ? new Outlook(sightings(), 0, 0, waitingCallers.size())
                : new Outlook(
                        sightings(),
                        participant.pending().bytes(),
                        participant.ledger().sessionCount(),
                        participant.reception().connectionCount());
    }

    private List<Outlook.Sighting> sightings() {
        List<Outlook.Sighting> sightings = new ArrayList<>();
        for (int id : peers.where(any -> true)) {
            Peers.Peer peer = peers.get(id);
            sightings.add(new Outlook.Sighting(id, peer.position == null ? null : peer.standing(), peer.decided));
        }
        return sightings;
    }

    public List<Equivocation> evidence() {
        return participant == null ? List.of() : participant.evidence();
    }

    /**
     * Takes a ledger from execution. The first one reaches at least as far as the log. Any later one comes from a state
     * transfer.
     */
    public void onRestored(Ledger ledger) {
        if (participant == null) {
            restored = ledger;
        } else {
            participant.skipTo(ledger);
        }
    }

    public void onSynced(long ticket) {
        journal.onSynced(ticket);
    }

    public void onPeerLink(int peer, boolean up) {
        if (peers.contains(peer)) {
            peers.onLink(peer, up);
            if (up) {
                host.network().send(peer, position());
            }
        }
    }

    boolean isPeer(int id) {
        return peers.contains(id);
    }

    Roster roster() {
        return roster;
    }

    /** Null until this replica takes part. */
    @Nullable
    Participant participant() {
        return participant;
    }

    /** Takes a peer's proof of a decision. At a replica's very first start, it shows that the cluster has a history. */
    void onHistory(int peer, Certificate decision) {
        roster.onHistory(decision);
        if (unproven && notary.isValid(firstView, Subject.Kind.ACCEPT, decision)) {
            lose();
        } else if (participant != null) {
            participant.consensus().onProof(peer, decision);
        }
    }

    void onPosition(int peer, Position position) {
        if (!position.clusterId().equals(notary.clusterId())) {
            return;
        }
        Position before = peers.get(peer).position;
        peers.onPosition(peer, position);
        if (participant == null) {
            return;
        }
        participant.onPosition(peer, position, before);
        Ledger ledger = participant.ledger();
        Certificate last = ledger.decision();
        if (position.standing() == Standing.STARTING && last != null) {
            List<ViewProof> proofs = ledger.views().proofs();
            host.network()
                    .send(
                            peer,
                            new History(proofs.isEmpty() ? last : proofs.get(0).certificate()));
        }
    }

    public void onClientConnected(Caller caller) {
        if (participant == null) {
            waitingCallers.add(caller);
        } else {
            participant.reception().onConnected(caller, participant.ledger());
        }
    }

    public void onClientClosed(Caller caller) {
        waitingCallers.remove(caller);
        if (participant != null) {
            participant.reception().onClosed(caller);
        }
    }

    /**
     * Charges a client's message, and returns whether it is to be handled, here or on another thread. Until this
     * replica takes part it cannot tell who is revoked, so it admits only requests for its status.
     */
    public boolean admits(Caller caller, Message message) {
        return participant == null
                ? message instanceof ClientMessage.AskStatus
                : participant.reception().admits(caller, message, participant.ledger());
    }

    /**
     * Verifies the signature of a bundle before it reaches the ordering thread, and returns false if it is forged. This
     * is the only method that other threads may call.
     */
    public boolean checkAhead(Requests requests) {
        Pending pool = pending;
        return pool == null || pool.checkAhead(requests);
    }

    public void onClientMessage(Caller caller, Message message) {
        if (participant == null) {
            return; // The client sends again when it gets this replica's notice.
        }
        Ledger ledger = participant.ledger();
        if (message instanceof ClientMessage.Submit submit) {
            participant.reception().onSubmit(caller, submit, ledger);
        } else if (message instanceof ClientMessage.Read read) {
            participant.onRead(caller, read);
        } else if (message instanceof ClientMessage.AskAgain ask) {
            participant.reception().onAskAgain(caller, ask, ledger);
        } else if (message instanceof ClientMessage.AskLate ask) {
            participant.reception().onAskLate(caller, ask, ledger);
        } else if (message instanceof TransferMessage.FetchViews fetch) {
            host.network()
                    .reply(caller, new TransferMessage.Views(ledger.views().after(fetch.known())));
            participant.reception().remind(caller, ledger);
        } else {
            participant.reception().reject(caller);
        }
    }

    public void onTick() {
        peers.onTick();
        roster.onTick();
        if (participant != null) {
            Certificate proof = roster.proof();
            if (proof != null && proof.instance() > participant.ledger().instance()) {
                participant.consensus().onProof(host.self(), proof);
            }
            participant.onTick();
        }
        if (host.now() >= positionMillis) {
            announce();
        }
    }

    /**
     * Broadcasts this replica's position, which peers also take as its sign of life. An idle replica does so less
     * often.
     */
    private void announce() {
        Position position = position();
        boolean idle = position.equals(announced) && participant != null && participant.isIdle();
        announced = position;
        positionMillis = host.now()
                + Math.max(
                        Peers.POSITION_MILLIS,
                        idle ? Math.min(host.settings().timeoutMillis() / 2, 2 * Peers.POSITION_MILLIS) : 0);
        host.network().broadcast(position);
    }

    /** Takes every step that the input so far allows. */
    public void advance() {
        if (participant == null) {
            begin();
        }
        if (participant != null) {
            participant.advance();
            roster.onLedger(participant.ledger());
            if (roster.hasLeavers()
                    && participant.ledger().view().equals(host.known().get())) {
                participant.consensus().wantBatch();
            }
        }
    }

    private void begin() {
        Ledger ledger = restored;
        if (ledger == null) {
            return;
        }
        if (unproven && (ledger.instance() > 0 || host.known().get().number() > 0)) {
            lose();
        }
        if (unproven) {
            List<Integer> blank = new ArrayList<>(peers.votersWhere(firstView, Ordering::knowsNoHistory));
            blank.add(host.self());
            unproven = !firstView.quorum().reachedBy(blank);
        }
        if (unproven || !journal.isRegencySynced()) {
            return;
        }
        restored = null;
        participant = new Participant(accounts, notary, journal, peers, outlet, ledger);
        pending = participant.pending();
        LOG.info("Replica {} takes part from instance {}", host.self(), ledger.instance() + 1);
        for (Caller caller : waitingCallers) {
            participant.reception().onConnected(caller, ledger);
        }
        waitingCallers.clear();
        announce();
    }

    /**
     * Whether a peer reports that nothing has been decided. A peer that has lost its own votes, or is still restoring
     * its state, cannot know, and does not count.
     */
    private static boolean knowsNoHistory(Peers.Peer peer) {
        return peer.position != null
                && peer.decided == 0
                && (peer.standing() == Standing.STARTING || peer.standing() == Standing.VOTING);
    }

    private void lose() {
        unproven = false;
        journal.setLost(true);
        reportLoss("this is its first start, yet the cluster has a history");
    }

    private void reportLoss(String reason) {
        host.count(Event.LOST_VOTES);
        LOG.warn(
                "Replica {} will catch up and rejoin before it votes, and counts as a fault until then: {}",
                host.self(),
                reason);
    }
}
