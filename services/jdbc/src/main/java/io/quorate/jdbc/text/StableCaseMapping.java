package io.quorate.jdbc.text;

import java.util.Locale;

/**
 * Tells letters from other characters and changes their case, with the same result on every JDK. Each JDK implements a
 * different version of Unicode, so replicas could otherwise disagree on a name or on UPPER. Only the characters in
 * fixed ranges count as letters, and all of those were assigned by Unicode 13. The driver uses it too, so
 * that it spells a name in backticks as the service does.
 */
public final class StableCaseMapping {
    /** Pairs of a first and a last character, ascending. */
    private static final int[] RANGES = {
        0x0000,
        0x0293, // Latin
        0x0386,
        0x0386,
        0x0388,
        0x038A,
        0x038C,
        0x038C,
        0x038E,
        0x03A1,
        0x03A3,
        0x052F, // Greek, Cyrillic
        0x0531,
        0x0556,
        0x0561,
        0x0587, // Armenian
        0x05D0,
        0x05EA,
        0x0620,
        0x064A, // Hebrew, Arabic
        0x0904,
        0x0939,
        0x0E01,
        0x0E30, // Devanagari, Thai
        0x10D0,
        0x10FA,
        0x1C90,
        0x1CBA, // Georgian
        0x1E00,
        0x1EFF, // Latin, for Vietnamese among others
        0x3041,
        0x3096,
        0x30A1,
        0x30FF,
        0x4E00,
        0x9FFC,
        0xAC00,
        0xD7A3, // Kana, Han, Hangul
        0xFF21,
        0xFF5A // Latin of full width
    };

    private static final char SIGMA = 'Σ';

    private StableCaseMapping() {}

    public static String upper(String text) {
        return isAscii(text) ? text.toUpperCase(Locale.ROOT) : map(text, true);
    }

    public static String lower(String text) {
        return isAscii(text) ? text.toLowerCase(Locale.ROOT) : map(text, false);
    }

    public static boolean isLetter(char character) {
        return isKnown(character) && Character.isLetter(character);
    }

    /**
     * Changes the case one character at a time, because the JDK takes quadratic time on a text of characters that
     * expand, such as ß to SS.
     */
    private static String map(String text, boolean upper) {
        StringBuilder mapped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            String own = String.valueOf(next);
            String other = upper ? own.toUpperCase(Locale.ROOT) : own.toLowerCase(Locale.ROOT);
            if (!upper && next == SIGMA && isLetterAt(text, i - 1) && !isLetterAt(text, i + 1)) {
                mapped.append('ς');
            } else {
                mapped.append(isKnown(next) && isKnown(other.charAt(0)) ? other : own);
            }
        }
        return mapped.toString();
    }

    private static boolean isLetterAt(String text, int index) {
        return index >= 0 && index < text.length() && isLetter(text.charAt(index));
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    private static boolean isKnown(char character) {
        for (int i = 0; i < RANGES.length && character >= RANGES[i]; i += 2) {
            if (character <= RANGES[i + 1]) {
                return true;
            }
        }
        return false;
    }
}
