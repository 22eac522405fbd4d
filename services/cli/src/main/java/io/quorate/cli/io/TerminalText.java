package io.quorate.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Makes stored bytes and other untrusted text safe to print. Characters that could control a terminal, or hide or
 * reorder text, are written as escapes. Whoever stored a value could otherwise change what an operator sees.
 */
public final class TerminalText {
    /**
     * Unicode's direction controls, line and paragraph separators, and zero-width spaces. They must stay in ascending
     * order, because {@link #isUnsafe} takes the first for the lowest.
     */
    private static final String INVISIBLE = IntStream.of(
                    0x61C, 0x200B, 0x200E, 0x200F, 0x2028, 0x2029, 0x202A, 0x202B, 0x202C, 0x202D, 0x202E, 0x2060,
                    0x2066, 0x2067, 0x2068, 0x2069, 0xFEFF)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();

    private static final char FIRST_INVISIBLE = INVISIBLE.charAt(0);

    private TerminalText() {}

    /**
     * Returns a stored value as text if it is well-formed UTF-8. The text has exactly those bytes, with any byte order
     * mark.
     */
    static Optional<String> decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        boolean exact = text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes);
        return exact ? Optional.of(text) : Optional.empty();
    }

    /**
     * Escapes any bytes into one safe line. Backslashes and invalid bytes are escaped too, so different bytes never
     * print alike.
     */
    public static String escape(byte[] bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        CharBuffer decoded = CharBuffer.allocate(bytes.length);
        StringBuilder out = new StringBuilder(bytes.length);
        while (in.hasRemaining()) {
            CoderResult result = decoder.decode(in, decoded.clear(), true);
            out.append(oneLine(decoded.flip().toString().replace("\\", "\\\\")));
            if (result.isError()) {
                out.append("\\x").append(HexFormat.of().toHexDigits(in.get()));
            }
        }
        return out.toString();
    }

    /** As {@link #oneLine}, but the text keeps its line breaks and tabs. */
    public static String lines(String text) {
        return spelledOut(text, true);
    }

    /** Whether a character could control a terminal, break or reorder a line, or be invisible. */
    static boolean isUnsafe(int c) {
        return Character.isISOControl(c) || (c >= FIRST_INVISIBLE && INVISIBLE.indexOf(c) >= 0);
    }

    /** Escapes every unsafe character, including line breaks and tabs. */
    public static String oneLine(String text) {
        return spelledOut(text, false);
    }

    private static String spelledOut(String text, boolean keepsLayout) {
        StringBuilder out = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (keepsLayout && (c == '\n' || c == '\t')) {
                out.append(c);
            } else if (c == '\n') {
                out.append("\\n");
            } else if (c == '\t') {
                out.append("\\t");
            } else if (isUnsafe(c)) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }
}
