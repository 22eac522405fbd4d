package io.quorate.client;

import io.quorate.chain.Subject;
import io.quorate.crypto.Digest;
import io.quorate.membership.Quorum;
import io.quorate.membership.View;
import io.quorate.message.Content;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Counts the members' replies for one result. Each member counts once, with its latest reply, so a faulty one cannot
 * vote twice. A large result and its digest count as the same reply. Members are identified by their index in the view.
 */
final class Tally {
    private static final class Candidate {
        byte @Nullable [] bytes;

        @Nullable
        Digest digest;

        @Nullable
        Subject basis;

        int votes;
        int weight;
    }

    private final View view;
    private final Quorum quorum;
    private final boolean needsQuorum;
    private final @Nullable Candidate[] words;
    private int heardWeight;

    private Tally(View view, boolean needsQuorum) {
        this.view = view;
        this.quorum = view.quorum();
        this.needsQuorum = needsQuorum;
        words = new Candidate[view.members().size()];
    }

    /**
     * Creates a tally for a result of a decided batch, which is settled once a truthful replica must be among its
     * senders.
     */
    static Tally ofVouchers(View view) {
        return new Tally(view, false);
    }

    /** Creates a tally for an unordered read or a tentative reply, which only a quorum can settle. */
    static Tally ofQuorum(View view) {
        return new Tally(view, true);
    }

    /** Whether a quorum has replied, whether or not they agree. */
    boolean hasHeardQuorum() {
        return quorum.reachedByWeight(heardWeight);
    }

    void add(int index, Content content) {
        add(index, content, null);
    }

    /** Counts a reply. The basis is a tentative reply's ACCEPT, and replies agree only if their bases are equal too. */
    void add(int index, Content content, @Nullable Subject basis) {
        byte[] bytes = content instanceof Content.Whole whole ? whole.bytes() : null;
        Digest digest = content instanceof Content.Digested digested ? digested.digest() : null;
        if (bytes != null && bytes.length > Content.SMALL_BYTES) {
            digest = Digest.of(bytes);
        }
        Candidate match = new Candidate();
        for (Candidate other : words) {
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
        Candidate before = words[index];
        if (before == null) {
            heardWeight += weight;
        } else {
            before.votes--;
            before.weight -= weight;
        }
        match.votes++;
        match.weight += weight;
        words[index] = match;
    }

    /** The result that enough replicas give, once one of them has sent it whole. */
    byte @Nullable [] agreed() {
        for (Candidate word : words) {
            if (word != null && word.bytes != null && isEnough(word)) {
                return word.bytes;
            }
        }
        return null;
    }

    /** The indexes of the members that agree, or an empty list if too few do. */
    List<Integer> agreeing() {
        List<Integer> places = new ArrayList<>();
        for (int i = 0; i < words.length; i++) {
            Candidate word = words[i];
            if (word != null && isEnough(word)) {
                places.add(i);
            }
        }
        return places;
    }

    boolean hasWordOf(int index) {
        return words[index] != null;
    }

    private boolean isEnough(Candidate word) {
        return needsQuorum ? quorum.reachedByWeight(word.weight) : quorum.vouchedBy(word.votes);
    }
}
