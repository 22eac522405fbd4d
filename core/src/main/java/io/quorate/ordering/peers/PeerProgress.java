package io.quorate.ordering.peers;

import io.quorate.host.ReplicaHost;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.PeerMessage.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What this replica has heard from each peer: its position, its last decided instance, and whether it is connected. Any
 * single claim may be false. Use {@link #vouchedDecided} for a figure that a correct replica stands behind.
 */
public final class PeerProgress {
    /** How often a busy replica tells its peers its position. */
    public static final long POSITION_MILLIS = 250;

    /**
     * A peer's position is forgotten after this many ticks without a new one, since its connection may have died
     * unnoticed.
     */
    private static final int FRESH_TICKS = 60;

    public static final class Peer {

        private @Nullable Member member;

        private int silentTicks;

        public @Nullable Position position;

        public long decided;
        public boolean linked;
        public boolean everLinked;

        /** Set whenever the peer shows that it takes part in ordering. The check for a silent leader clears it. */
        public boolean heard;

        public ParticipationState standing() {
            return position == null ? ParticipationState.STARTING : position.standing();
        }
    }

    private final Map<Integer, Peer> peers = new TreeMap<>();

    private final ReplicaHost host;

    public PeerProgress(ReplicaHost host) {
        this.host = host;
    }

    /** Replaces the set of peers. What was heard from an id is kept only if the id still has the same keys. */
    public void keepOnly(List<Member> members) {
        Map<Integer, Peer> before = new TreeMap<>(peers);
        peers.clear();
        for (Member member : members) {
            Peer peer = before.get(member.id());
            peer = peer != null && peer.member != null && peer.member.hasKeysOf(member) ? peer : new Peer();
            peer.member = member;
            peers.put(member.id(), peer);
        }
    }

    public boolean contains(int id) {
        return peers.containsKey(id);
    }

    /**
     * Returns what was heard from a peer. For an id that is not a peer, such as a member of an old view, it returns an
     * empty record.
     */
    public Peer get(int id) {
        Peer peer = peers.get(id);
        return peer == null ? new Peer() : peer;
    }

    /**
     * The peers that pass the test and vote in this view. Any number of other peers may be faulty, so no threshold may
     * count them.
     */
    public List<Integer> votersWhere(View view, Predicate<Peer> test) {
        List<Integer> voters = where(test);
        voters.removeIf(id -> view.member(id) == null);
        return voters;
    }

    /**
     * The highest instance that so many members claim to have decided that at least one of them is telling the truth.
     */
    public long vouchedDecided() {
        View view = host.known().get();
        List<Integer> voters = votersWhere(view, peer -> true);
        long[] claims = new long[voters.size()];
        Arrays.setAll(claims, i -> get(voters.get(i)).decided);
        Arrays.sort(claims);
        int place = claims.length - 1 - view.quorum().liars();
        return place < 0 ? 0 : claims[place];
    }

    public List<Integer> where(Predicate<Peer> test) {
        List<Integer> found = new ArrayList<>();
        peers.forEach((id, peer) -> {
            if (test.test(peer)) {
                found.add(id);
            }
        });
        return found;
    }

    public void onLink(int id, boolean up) {
        Peer peer = get(id);
        peer.linked = up;
        peer.everLinked |= up;
        forget(peer);
    }

    public void onTick() {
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

    public void onPosition(int id, Position position) {
        Peer peer = get(id);
        peer.silentTicks = 0;
        peer.position = position;
        peer.decided = position.decided();
        peer.heard |= position.standing() == ParticipationState.VOTING;
    }

    /** Notes a proposal or a vote, which shows that its sender has decided the instance before. */
    public void onActivity(int id, long instance) {
        Peer peer = get(id);
        peer.decided = Math.max(peer.decided, instance - 1);
        peer.heard = true;
    }
}
