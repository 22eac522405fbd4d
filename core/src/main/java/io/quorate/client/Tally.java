package io.quorate.client;

import io.quorate.crypto.Digest;
import io.quorate.message.Content;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The replicas' latest words on one result. A replica that says it again replaces what it said. */
final class Tally {
    private static final class Candidate {
        byte @Nullable [] bytes;

        @Nullable
        Digest digest;

        int votes;
    }

    private final @Nullable Candidate[] words;
    private int voters;

    Tally(int replicas) {
        words = new Candidate[replicas];
    }

    int voters() {
        return voters;
    }

    void add(int index, Content content) {
        byte[] bytes = content instanceof Content.Whole whole ? whole.bytes() : null;
        Digest digest = content instanceof Content.Digested digested ? digested.digest() : null;
        if (bytes != null && bytes.length > Content.SMALL_BYTES) {
            digest = Digest.of(bytes);
        }
        Candidate match = new Candidate();
        for (Candidate other : words) {
            if (other != null
                    && Objects.equals(digest, other.digest)
                    && (digest != null || Arrays.equals(bytes, other.bytes))) {
                match = other;
                break;
            }
        }
        match.digest = digest;
        match.bytes = bytes == null ? match.bytes : bytes;
        Candidate before = words[index];
        if (before == null) {
            voters++;
        } else {
            before.votes--;
        }
        match.votes++;
        words[index] = match;
    }

    /** The result that enough replicas give, once one of them has sent it whole. */
    byte @Nullable [] agreed(IntPredicate enough) {
        for (Candidate word : words) {
            if (word != null && word.bytes != null && enough.test(word.votes)) {
                return word.bytes;
            }
        }
        return null;
    }

    /** The places of the replicas that agree, if enough do. */
    List<Integer> agreeing(IntPredicate enough) {
        List<Integer> places = new ArrayList<>();
        for (int i = 0; i < words.length; i++) {
            Candidate word = words[i];
            if (word != null && enough.test(word.votes)) {
                places.add(i);
            }
        }
        return places;
    }

    boolean hasWordOf(int index) {
        return words[index] != null;
    }
}
