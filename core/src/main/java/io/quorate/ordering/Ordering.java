package io.quorate.ordering;

import io.quorate.accounting.ReplicaAccounts;
import io.quorate.crypto.Digest;
import io.quorate.host.ClientConnectionId;
import io.quorate.host.CountedEvent;
import io.quorate.host.ReplicaHost;
import io.quorate.ledger.Ledger;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.Message;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage.History;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.RoundTrip;
import io.quorate.message.TransferMessage;
import io.quorate.ordering.consensus.VoteJournal;
import io.quorate.ordering.peers.PeerProgress;
import io.quorate.ordering.pending.PendingBundles;
import io.quorate.ordering.views.ViewFollower;
import io.quorate.ordering.views.ViewListener;
import io.quorate.protocol.batch.RequestBundle;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.Regency;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.ViewProof;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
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
 * voted. It then creates the {@link OrderingParticipant}, which does the ordering from there on.
 */
public final class Ordering {
    private static final Logger LOG = LoggerFactory.getLogger(Ordering.class);

    private final ReplicaHost host;
    private final ReplicaAccounts accounts;
    private final VoteSignatures signatures;
    private final OrderingOutput output;
    private final VoteJournal journal;
    private final View firstView;
    private final PeerProgress peers;
    private final ViewFollower viewFollower;
    private final Set<ClientConnectionId> waitingCallers = new LinkedHashSet<>();
    private @Nullable Ledger restored;
    private @Nullable OrderingParticipant participant;
    private volatile @Nullable PendingBundles pending;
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
    public Ordering(
            ReplicaAccounts accounts,
            Digest clusterId,
            boolean founder,
            OrderingOutput output,
            ViewListener viewListener) {
        this.accounts = accounts;
        this.host = accounts.host();
        this.signatures = new VoteSignatures(
                clusterId, accounts.peers().counting(host.keys().scheme()));
        this.output = output;
        this.journal =
                new VoteJournal(new HostLogWriter(host), host.storage().log().recovered());
        this.firstView = host.keys().genesis().view();
        this.peers = new PeerProgress(host);
        this.viewFollower = new ViewFollower(host, signatures, peers, viewListener);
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
                signatures.clusterId(),
                unproven ? ParticipationState.STARTING : ParticipationState.RECOVERING,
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
    public OrderingStatus orderingStatus() {
        return participant == null
                ? new OrderingStatus(sightings(), 0, 0, waitingCallers.size())
                : new OrderingStatus(
                        sightings(),
                        participant.pending().bytes(),
                        participant.ledger().sessionCount(),
                        participant.admission().connectionCount());
    }

    private List<OrderingStatus.PeerReport> sightings() {
        List<OrderingStatus.PeerReport> sightings = new ArrayList<>();
        for (int id : peers.where(any -> true)) {
            PeerProgress.Peer peer = peers.get(id);
            sightings.add(
                    new OrderingStatus.PeerReport(id, peer.position == null ? null : peer.standing(), peer.decided));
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

    ViewFollower viewFollower() {
        return viewFollower;
    }

    /** Null until this replica takes part. */
    @Nullable
    OrderingParticipant participant() {
        return participant;
    }

    /** Takes a peer's proof of a decision. At a replica's very first start, it shows that the cluster has a history. */
    void onHistory(int peer, QuorumCertificate decision) {
        viewFollower.onHistory(decision);
        if (unproven && signatures.isValid(firstView, VoteSubject.Kind.ACCEPT, decision)) {
            lose();
        } else if (participant != null) {
            participant.consensus().onProof(peer, decision);
        }
    }

    void onPosition(int peer, Position position) {
        if (!position.clusterId().equals(signatures.clusterId())) {
            return;
        }
        Position before = peers.get(peer).position;
        peers.onPosition(peer, position);
        if (participant == null) {
            return;
        }
        participant.onPosition(peer, position, before);
        Ledger ledger = participant.ledger();
        QuorumCertificate last = ledger.decision();
        if (position.standing() == ParticipationState.STARTING && last != null) {
            List<ViewProof> proofs = ledger.views().proofs();
            host.network()
                    .send(
                            peer,
                            new History(proofs.isEmpty() ? last : proofs.get(0).certificate()));
        }
    }

    public void onClientConnected(ClientConnectionId caller) {
        if (participant == null) {
            waitingCallers.add(caller);
        } else {
            participant.admission().onConnected(caller, participant.ledger());
        }
    }

    public void onClientClosed(ClientConnectionId caller) {
        waitingCallers.remove(caller);
        if (participant != null) {
            participant.admission().onClosed(caller);
        }
    }

    /**
     * Charges a client's message, and returns whether it is to be handled, here or on another thread. Until this
     * replica takes part it cannot tell who is revoked, so it admits only requests for its status.
     */
    public boolean admits(ClientConnectionId caller, Message message) {
        return participant == null
                ? message instanceof ClientMessage.AskStatus
                : participant.admission().admits(caller, message, participant.ledger());
    }

    /**
     * Verifies the signature of a bundle before it reaches the ordering thread, and returns false if it is forged. This
     * is the only method that other threads may call.
     */
    public boolean checkAhead(RequestBundle requests) {
        PendingBundles pool = pending;
        return pool == null || pool.checkAhead(requests);
    }

    public void onClientMessage(ClientConnectionId caller, Message message) {
        if (participant == null) {
            return; // The client sends again when it gets this replica's notice.
        }
        Ledger ledger = participant.ledger();
        if (message instanceof ClientMessage.Submit submit) {
            participant.admission().onSubmit(caller, submit, ledger);
        } else if (message instanceof ClientMessage.Read read) {
            participant.onRead(caller, read);
        } else if (message instanceof ClientMessage.AskAgain ask) {
            participant.admission().onAskAgain(caller, ask, ledger);
        } else if (message instanceof ClientMessage.AskLate ask) {
            participant.admission().onAskLate(caller, ask, ledger);
        } else if (message instanceof TransferMessage.FetchViews fetch) {
            host.network()
                    .reply(caller, new TransferMessage.Views(ledger.views().after(fetch.known())));
            participant.admission().sendNotice(caller, ledger);
        } else {
            participant.admission().reject(caller);
        }
    }

    public void onTick() {
        peers.onTick();
        viewFollower.onTick();
        if (participant != null) {
            QuorumCertificate proof = viewFollower.proof();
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
                        PeerProgress.POSITION_MILLIS,
                        idle ? Math.min(host.settings().timeoutMillis() / 2, 2 * PeerProgress.POSITION_MILLIS) : 0);
        host.network().broadcast(position);
    }

    /** Takes every step that the input so far allows. */
    public void advance() {
        if (participant == null) {
            begin();
        }
        if (participant != null) {
            participant.advance();
            viewFollower.onLedger(participant.ledger());
            if (viewFollower.hasLeavers()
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
        participant = new OrderingParticipant(accounts, signatures, journal, peers, output, ledger);
        pending = participant.pending();
        LOG.info("Replica {} takes part from instance {}", host.self(), ledger.instance() + 1);
        for (ClientConnectionId caller : waitingCallers) {
            participant.admission().onConnected(caller, ledger);
        }
        waitingCallers.clear();
        announce();
    }

    /**
     * Whether a peer reports that nothing has been decided. A peer that has lost its own votes, or is still restoring
     * its state, cannot know, and does not count.
     */
    private static boolean knowsNoHistory(PeerProgress.Peer peer) {
        return peer.position != null
                && peer.decided == 0
                && (peer.standing() == ParticipationState.STARTING || peer.standing() == ParticipationState.VOTING);
    }

    private void lose() {
        unproven = false;
        journal.setLost(true);
        reportLoss("this is its first start, yet the cluster has a history");
    }

    private void reportLoss(String reason) {
        host.count(CountedEvent.LOST_VOTES);
        LOG.warn(
                "Replica {} will catch up and rejoin before it votes, and counts as a fault until then: {}",
                host.self(),
                reason);
    }
}
