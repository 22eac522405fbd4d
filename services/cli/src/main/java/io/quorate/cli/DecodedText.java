package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file's text. Bytes that are not in its encoding are marked, so that they can be reported with their line. */
final class DecodedText {
    /** Room for the largest value that the command sends, in Base64. */
    static final int MAX_ROW_CHARS = 384 << 20;

    /** Being half a pair, it is in no well-formed text. */
    private static final char UNDECODABLE = '\uDC00';

    private static final int PEEK_CHARS = 4096;

    private final Charset charset;
    private final BufferedReader reader;

    /** The encoding applies unless a byte order mark names another. The stream remains the caller's to close. */
    DecodedText(InputStream in, Charset encoding) throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(in);
        charset = skipByteOrderMark(bytes).orElse(encoding);
        reader = new BufferedReader(new InputStreamReader(
                bytes,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE))));
    }

    BufferedReader reader() {
        return reader;
    }

    /** Whether the first visible character is a brace. Nothing is consumed. */
    boolean looksLikeJsonLines() throws IOException {
        reader.mark(PEEK_CHARS);
        int c = reader.read();
        for (int i = 1; i < PEEK_CHARS && Character.isWhitespace(c); i++) {
            c = reader.read();
        }
        reader.reset();
        return c == '{';
    }

    /** The next line, or its first so many characters, or null at the end. */
    @Nullable
    String readLine(int maxChars) throws IOException {
        StringBuilder line = new StringBuilder();
        int c = reader.read();
        if (c < 0) {
            return null;
        }
        for (; c >= 0 && c != '\n' && c != '\r' && line.length() < maxChars; c = reader.read()) {
            line.append((char) c);
        }
        reader.mark(1);
        if (c == '\r' && reader.read() != '\n') {
            reader.reset();
        }
        return line.toString();
    }

    void requireDecoded(String text) {
        if (text.indexOf(UNDECODABLE) >= 0 && text.codePoints().anyMatch(point -> point == UNDECODABLE)) {
            throw new IllegalArgumentException(
                    "The text is not " + charset + ". Name its encoding, as in --encoding windows-1252.");
        }
    }

    private static Optional<Charset> skipByteOrderMark(BufferedInputStream in) throws IOException {
        for (Charset candidate : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            byte[] mark = "\uFEFF".getBytes(candidate);
            in.mark(mark.length);
            if (Arrays.equals(in.readNBytes(mark.length), mark)) {
                return Optional.of(candidate);
            }
            in.reset();
        }
        return Optional.empty();
    }
}
