package io.quorate.settings;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.stream.IntStream;

/** Guesses what a misspelt name was meant to be. */
final class Spelling {
    private Spelling() {}

    static String nearest(String name, Collection<String> known) {
        return Collections.min(known, Comparator.comparingInt(other -> distance(name, other)));
    }

    /** How many letters must be added, dropped or changed to turn one word into the other. */
    static int distance(String from, String to) {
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
