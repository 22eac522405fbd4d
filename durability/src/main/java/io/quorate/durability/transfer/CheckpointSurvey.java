package io.quorate.durability.transfer;

import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.TransferMessage.FetchOffers;
import io.quorate.message.TransferMessage.Offer;
import io.quorate.message.TransferMessage.Offers;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.ViewChain;
import io.quorate.protocol.vote.VoteSignatures;
import io.quorate.protocol.vote.VoteSubject;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks the peers which checkpoints they hold, verifies the views and certificates in their answers, and picks the
 * sender for a state transfer. It keeps asking, which also makes the peers keep those checkpoints.
 *
 * <p>A checkpoint is picked only if enough other members hold one at the same or a later instance to verify it against.
 * Such a member is called a voucher.
 */
final class CheckpointSurvey {
    private static final long REPEAT_MILLIS = 1000;

    /** How long to wait for the last peers to answer, since each answer widens the choice. */
    private static final long GATHER_MILLIS = 300;

    /** An offer is dropped after this long, so that the transfer does not rely on a peer that has gone. */
    private static final long FRESH_MILLIS = 60_000;

    private static final long PATIENCE_MILLIS = 10_000;

    private record Report(Member sender, List<PeerCheckpoint> holdings, int leader, long atMillis) {}

    private final ReplicaHost host;
    private final VoteSignatures signatures;
    private final Map<Integer, Report> reports = new TreeMap<>();
    private final Map<Integer, Integer> strikes = new HashMap<>();
    private ViewChain views;

    /** Only the members of this view are counted, because the bound of f liars holds only within one view. */
    private View view;

    private long askMillis = Long.MIN_VALUE;
    private long sinceMillis;

    CheckpointSurvey(ReplicaHost host, VoteSignatures signatures) {
        this.host = host;
        this.signatures = signatures;
        this.views = ViewChain.of(host.keys().genesis().view());
        this.view = host.known().get();
        this.sinceMillis = host.now();
    }

    ViewChain views() {
        return views;
    }

    List<Integer> peers() {
        return host.known().get().ids().stream().filter(id -> id != host.self()).toList();
    }

    /**
     * The replica that most peers name as leader. It is used only to spare the leader work, so a wrong answer is
     * harmless.
     */
    int leader() {
        List<Integer> named = reports.values().stream().map(Report::leader).toList();
        return named.stream()
                .max(Comparator.comparingInt(id -> Collections.frequency(named, id)))
                .orElse(-1);
    }

    int strikes(int peer) {
        return strikes.getOrDefault(peer, 0);
    }

    /** Counts a failure against the peer, which ranks it behind the others, and asks everyone again. */
    void strike(int peer) {
        strikes.merge(peer, 1, Integer::sum);
        reports.clear();
        sinceMillis = host.now();
        askMillis = Long.MIN_VALUE;
    }

    void ask() {
        if (host.now() >= askMillis) {
            askMillis = host.now() + REPEAT_MILLIS;
            peers().forEach(peer ->
                    host.network().send(peer, new FetchOffers(views.current().number())));
        }
    }

    void onOffers(int peer, Offers offers) {
        Member sender = host.known().get().member(peer);
        if (sender == null) {
            return;
        }
        ViewChain longer = views.follow(offers.views(), signatures);
        if (longer.proofs().size() - views.proofs().size() == ViewChain.PAGE) {
            host.network().send(peer, new FetchOffers(longer.current().number()));
        }
        views = longer;
        List<PeerCheckpoint> holdings = offers.offers().stream()
                .filter(this::isProven)
                .map(offer -> new PeerCheckpoint(peer, offer))
                .toList();
        reports.put(peer, new Report(sender, holdings, offers.leader(), host.now()));
    }

    private boolean isProven(Offer offer) {
        QuorumCertificate decision = offer.decision();
        if (decision == null) {
            Digest initial = host.keys().genesis().initialState();
            return initial == null || initial.equals(offer.digest());
        }
        return signatures.isValid(views.through(offer.instance() - 1).current(), VoteSubject.Kind.ACCEPT, decision);
    }

    /** The checkpoints of others against which this one can be checked, earliest first. */
    List<PeerCheckpoint> vouchers(PeerCheckpoint source) {
        return holdings()
                .filter(other -> other.peer() != source.peer() && other.instance() >= source.instance())
                .sorted(Comparator.comparingLong(PeerCheckpoint::instance))
                .toList();
    }

    /** How many peers besides the sender must confirm the state. A state whose digest the genesis names needs none. */
    int vouchersNeeded(PeerCheckpoint source) {
        boolean genesis = source.instance() == 0 && host.keys().genesis().initialState() != null;
        return genesis ? 0 : view.quorum().liars();
    }

    /** Picks a checkpoint that leads to a verified state beyond this instance, or returns null if there is none yet. */
    @Nullable
    PeerCheckpoint choose(long beyond) {
        followView();
        reports.values().removeIf(report -> host.now() - report.atMillis() > FRESH_MILLIS);
        if (isGathering()) {
            return null;
        }
        int spared = host.settings().transferring().collaborative() ? leader() : -1;
        long mostBytes = plausibleBytes();
        return holdings()
                .filter(source -> source.offer().bytes() <= mostBytes && canReach(source, beyond))
                .min(Comparator.<PeerCheckpoint>comparingInt(source -> strikes(source.peer()))
                        .thenComparing(source -> source.peer() == spared)
                        // After a failure, try the sender's older checkpoint. More peers can vouch for that, in case it
                        // was a voucher that lied.
                        .thenComparingLong(
                                source -> strikes(source.peer()) % 2 == 0 ? -source.instance() : source.instance()))
                .orElse(null);
    }

    /** Whether the sender and enough vouchers are members of the newest view, which may have changed since the choice. */
    boolean stillSupports(PeerCheckpoint source, long beyond) {
        followView();
        return reports.containsKey(source.peer()) && canReach(source, beyond);
    }

    private void followView() {
        View newest = host.known().get();
        reports.entrySet()
                .removeIf(entry -> newest.member(entry.getKey()) == null
                        || !newest.lists(entry.getValue().sender()));
        view = newest;
    }

    boolean isGathering() {
        return reports.size() < peers().size() && host.now() - sinceMillis < GATHER_MILLIS;
    }

    private boolean canReach(PeerCheckpoint source, long beyond) {
        int needed = vouchersNeeded(source);
        List<PeerCheckpoint> vouchers = needed == 0 ? List.of(source) : vouchers(source);
        return vouchers.stream().map(PeerCheckpoint::peer).distinct().count() >= needed
                && vouchers.get(vouchers.size() - 1).instance() > beyond;
    }

    /**
     * The largest checkpoint that may be picked, so that a faulty sender cannot fill the disk with an endless one. It
     * is about twice a size that a correct peer has reached. It doubles while no sender succeeds, since a correct
     * checkpoint may be much larger than the others.
     */
    private long plausibleBytes() {
        long[] sizes = reports.values().stream()
                .mapToLong(report -> report.holdings().stream()
                        .mapToLong(held -> held.offer().bytes())
                        .max()
                        .orElse(0))
                .sorted()
                .toArray();
        int vouched = sizes.length - 1 - view.quorum().liars();
        long doublings = Math.min((host.now() - sinceMillis) / PATIENCE_MILLIS, 10);
        return (2 * (vouched < 0 ? 0 : sizes[vouched]) + 4L * ProtocolLimits.MIB) << doublings;
    }

    private Stream<PeerCheckpoint> holdings() {
        return reports.values().stream().flatMap(report -> report.holdings().stream());
    }
}
