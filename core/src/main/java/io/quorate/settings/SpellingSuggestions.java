package io.quorate.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the known name that a misspelt name was most likely meant to be, for error messages. */
final class SpellingSuggestions {
    private static final int SLIP_LETTERS = 2;
    private static final int STEM_LETTERS = 3;
    private static final Pattern SEPARATOR = Pattern.compile("[._ -]+");

    private SpellingSuggestions() {}

    /**
     * Prefers a name that differs by at most two letters, and otherwise the one with the most words in common. Edit
     * distance alone would favour short names.
     */
    static String nearest(String name, Collection<String> known) {
        return Collections.min(
                known,
                Comparator.<String, Boolean>comparing(other -> !isSlip(name, other))
                        .thenComparingLong(other -> isSlip(name, other) ? 0 : -sharedWords(name, other))
                        .thenComparingInt(other -> distance(name, other)));
    }

    static boolean isSlip(String name, String meant) {
        return distance(name, meant) <= SLIP_LETTERS;
    }

    private static long sharedWords(String name, String other) {
        return SEPARATOR
                .splitAsStream(other)
                .filter(word -> SEPARATOR.splitAsStream(name).anyMatch(given -> isAlike(given, word)))
                .count();
    }

    private static boolean isAlike(String one, String other) {
        return one.equals(other)
                || (Math.min(one.length(), other.length()) >= STEM_LETTERS
                        && (one.startsWith(other) || other.startsWith(one)));
    }

    /** How many letters must be added, dropped or changed to turn one word into the other. */
    private static int distance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int changed = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(changed, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[to.length()];
    }
}
