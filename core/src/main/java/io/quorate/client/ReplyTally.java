package io.quorate.client;

import io.quorate.crypto.Digest;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.ResultContent;
import io.quorate.protocol.vote.VoteSubject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Counts the members' replies for one result. Each member counts once, with its latest reply, so a faulty one cannot
 * vote twice. A large result and its digest count as the same reply. Members are identified by their index in the view.
 */
final class ReplyTally {
    private static final class Candidate {
        byte @Nullable [] bytes;

        @Nullable
        Digest digest;

        @Nullable
        VoteSubject basis;

        int votes;
        int weight;
    }

    private final View view;
    private final Quorum quorum;
    private final boolean needsQuorum;
    private final @Nullable Candidate[] latest;
    private int heardWeight;

    private ReplyTally(View view, boolean needsQuorum) {
        this.view = view;
        this.quorum = view.quorum();
        this.needsQuorum = needsQuorum;
        latest = new Candidate[view.members().size()];
    }

    /**
     * Creates a tally for a result of a decided batch, which is settled once a truthful replica must be among its
     * senders.
     */
    static ReplyTally ofVouchers(View view) {
        return new ReplyTally(view, false);
    }

    /** Creates a tally for an unordered read or a tentative reply, which only a quorum can settle. */
    static ReplyTally ofQuorum(View view) {
        return new ReplyTally(view, true);
    }

    /** Whether a quorum has replied, whether or not they agree. */
    boolean hasHeardQuorum() {
        return quorum.reachedByWeight(heardWeight);
    }

    void add(int index, ResultContent content) {
        add(index, content, null);
    }

    /** Counts a reply. The basis is a tentative reply's ACCEPT, and replies agree only if their bases are equal too. */
    void add(int index, ResultContent content, @Nullable VoteSubject basis) {
        byte[] bytes = content instanceof ResultContent.Whole whole ? whole.bytes() : null;
        Digest digest = content instanceof ResultContent.Digested digested ? digested.digest() : null;
        if (bytes != null && bytes.length > ResultContent.SMALL_BYTES) {
            digest = Digest.of(bytes);
        }
        Candidate match = new Candidate();
        for (Candidate other : latest) {
            if (other != null
                    && Objects.equals(basis, other.basis)
                    && Objects.equals(digest, other.digest)
                    && (digest != null || Arrays.equals(bytes, other.bytes))) {
                match = other;
                break;
            }
        }
        match.basis = basis;
        match.digest = digest;
        match.bytes = bytes == null ? match.bytes : bytes;
        int weight = quorum.weightOf(view.members().get(index).id());
        Candidate before = latest[index];
        if (before == null) {
            heardWeight += weight;
        } else {
            before.votes--;
            before.weight -= weight;
        }
        match.votes++;
        match.weight += weight;
        latest[index] = match;
    }

    /** The result that enough replicas give, once one of them has sent it whole. */
    byte @Nullable [] agreed() {
        for (Candidate candidate : latest) {
            if (candidate != null && candidate.bytes != null && isEnough(candidate)) {
                return candidate.bytes;
            }
        }
        return null;
    }

    /** The indexes of the members that agree, or an empty list if too few do. */
    List<Integer> agreeing() {
        List<Integer> places = new ArrayList<>();
        for (int i = 0; i < latest.length; i++) {
            Candidate candidate = latest[i];
            if (candidate != null && isEnough(candidate)) {
                places.add(i);
            }
        }
        return places;
    }

    boolean hasReplyOf(int index) {
        return latest[index] != null;
    }

    private boolean isEnough(Candidate candidate) {
        return needsQuorum ? quorum.reachedByWeight(candidate.weight) : quorum.vouchedBy(candidate.votes);
    }
}
