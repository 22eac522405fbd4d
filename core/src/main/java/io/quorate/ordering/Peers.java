package io.quorate.ordering;

import io.quorate.crypto.Digest;
import io.quorate.host.Event;
import io.quorate.host.Host;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.PeerMessage.Position;
import io.quorate.message.Standing;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What this replica has heard of the others. Any single claim may be false. */
final class Peers {
    /** What a peer said is forgotten after this many ticks without another position. Its link may have died unnoticed. */
    private static final int FRESH_TICKS = 60;

    static final class Peer {
        private final Penalties penalties = new Penalties();
        private @Nullable Member member;
        private @Nullable Digest lastFetched;
        private int silentTicks;

        @Nullable
        Position position;

        long decided;
        boolean linked;
        boolean everLinked;

        /** Set by each sign that it takes part in ordering, and cleared by whoever watches for silence. */
        boolean heard;

        Standing standing() {
            return position == null ? Standing.STARTING : position.standing();
        }
    }

    private final Map<Integer, Peer> peers = new TreeMap<>();

    private final Host host;

    Peers(Host host) {
        this.host = host;
    }

    /** What was heard of an id is kept only while it has the same keys. */
    void keepOnly(List<Member> members) {
        Map<Integer, Peer> before = new TreeMap<>(peers);
        peers.clear();
        for (Member member : members) {
            Peer peer = before.get(member.id());
            peer = peer != null && peer.member != null && peer.member.hasKeysOf(member) ? peer : new Peer();
            peer.member = member;
            peers.put(member.id(), peer);
        }
    }

    boolean contains(int id) {
        return peers.containsKey(id);
    }

    /** Of anyone who is not a peer, such as a member of a view long past, nothing has been heard. */
    Peer get(int id) {
        Peer peer = peers.get(id);
        return peer == null ? new Peer() : peer;
    }

    /** Those who vote in this view. Any number of the others may be faulty, so no threshold counts them. */
    List<Integer> votersWhere(View view, Predicate<Peer> test) {
        return where(test).stream().filter(id -> view.member(id) != null).toList();
    }

    /** Whether this holds of a correct member of the newest view. */
    boolean vouchFor(Predicate<Peer> test) {
        View view = host.known().get();
        return view.quorum().vouchedBy(votersWhere(view, test).size());
    }

    List<Integer> where(Predicate<Peer> test) {
        return peers.keySet().stream().filter(id -> test.test(get(id))).toList();
    }

    List<Outlook.Sighting> sightings() {
        List<Outlook.Sighting> sightings = new ArrayList<>();
        peers.forEach((id, peer) ->
                sightings.add(new Outlook.Sighting(id, peer.position == null ? null : peer.standing(), peer.decided)));
        return sightings;
    }

    void onLink(int id, boolean up) {
        Peer peer = get(id);
        peer.linked = up;
        peer.everLinked |= up;
        forget(peer);
    }

    void onTick() {
        for (Peer peer : peers.values()) {
            if (++peer.silentTicks > FRESH_TICKS) {
                forget(peer);
            }
        }
    }

    private static void forget(Peer peer) {
        peer.silentTicks = 0;
        peer.position = null;
        peer.decided = 0;
    }

    void onPosition(int id, Position position) {
        Peer peer = get(id);
        peer.silentTicks = 0;
        peer.position = position;
        peer.decided = position.decided();
        peer.heard |= position.standing() == Standing.VOTING;
    }

    /** Whether the peer's last request was for this batch too. */
    boolean isRepeating(int id, Digest fetched) {
        boolean repeating = fetched.equals(get(id).lastFetched);
        get(id).lastFetched = fetched;
        return repeating;
    }

    /** The peer has wasted this replica's time. */
    void charge(int id, long bytes) {
        long pauseMillis = get(id).penalties.charge(host.now(), bytes);
        if (pauseMillis > 0) {
            host.count(Event.PAUSED_SENDER);
            host.network().pause(id, pauseMillis);
        }
    }

    /** Whoever proposes or votes in an instance has decided the one before. */
    void onActivity(int id, long instance) {
        Peer peer = get(id);
        peer.decided = Math.max(peer.decided, instance - 1);
        peer.heard = true;
    }
}
