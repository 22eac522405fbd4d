package io.quorate.text;

import java.util.regex.Pattern;

/** Makes text that came from a peer, a file or a user safe to put into a log or an error message. */
public final class UntrustedText {
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+");

    private UntrustedText() {}

    /** Puts a space for characters that could move a terminal's cursor, reorder its display or forge a log line. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(" ").strip();
    }
}
