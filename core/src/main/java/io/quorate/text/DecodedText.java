package io.quorate.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A stream of bytes read as text. This is the one place where a user's bytes are decoded.
 *
 * <p>A byte order mark at the start chooses UTF-8 or UTF-16 and is dropped. Without one, the caller's encoding applies.
 * Nothing is guessed from the content.
 *
 * <p>Bytes that are invalid in the encoding do not stop the reader. They become a character that no valid text
 * contains, and the caller must look for it with {@link #hasInvalidBytes} in each piece that it uses. The caller can
 * then name the line that is wrong, and can ignore invalid bytes in a comment.
 */
public final class DecodedText {
    /** A lone low surrogate. The usual U+FFFD would not do, because a stored value may really contain it. */
    private static final char INVALID = '\uDC00';

    /** Every byte order mark starts with this byte or a higher one. */
    private static final int LOWEST_START_OF_MARK = 0xEF;

    private final Charset charset;
    private final boolean hasMark;
    private final BufferedReader reader;

    /** Waits for the first byte, to look for a byte order mark. The caller must still close the stream. */
    public DecodedText(InputStream in, Charset unlessMarked) throws IOException {
        InputStream bytes = new BufferedInputStream(in);
        bytes.mark(1);
        boolean mayBeMarked = bytes.read() >= LOWEST_START_OF_MARK;
        bytes.reset();
        String marked = null;
        // BOMInputStream gives nothing until it has four bytes, which would hold up a short first line that is typed.
        if (mayBeMarked) {
            BOMInputStream afterMark = BOMInputStream.builder()
                    .setInputStream(bytes)
                    .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                    .get();
            marked = afterMark.getBOMCharsetName();
            bytes = afterMark;
        }
        hasMark = marked != null;
        charset = marked == null ? unlessMarked : Charset.forName(marked);
        reader = new BufferedReader(new InputStreamReader(
                bytes,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(INVALID))));
    }

    /** Decodes all of these bytes, as UTF-8 unless they start with a byte order mark. */
    public static String decode(byte[] bytes) {
        StringWriter text = new StringWriter(bytes.length);
        try {
            new DecodedText(new ByteArrayInputStream(bytes), UTF_8).reader.transferTo(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Whether this piece of decoded text came from bytes that were invalid in their encoding. */
    public static boolean hasInvalidBytes(String piece) {
        // The same char is also the second half of some valid surrogate pairs.
        return piece.indexOf(INVALID) >= 0 && piece.codePoints().anyMatch(point -> point == INVALID);
    }

    /** The encoding in use, which the byte order mark chose if there was one. */
    public Charset charset() {
        return charset;
    }

    public BufferedReader reader() {
        return reader;
    }

    /**
     * Reads a line that ends in LF, CRLF or CR, and returns null at the end of the text. A longer line than {@code
     * maxChars} is cut to that length, so that a file without line breaks cannot fill the memory.
     */
    public @Nullable String readLine(int maxChars) throws IOException {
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

    /** Refuses a piece of this text that has invalid bytes, for a command that has the option {@code --encoding}. */
    public void requireDecoded(String piece) {
        if (hasInvalidBytes(piece)) {
            throw new IllegalArgumentException("The text is not " + charset + ". " + adviceOnInvalidBytes(piece));
        }
    }

    /** What to tell the user of a command with {@code --encoding} about a zero character where none can belong. */
    public String adviceOnZeros() {
        return "The file has zero bytes in it, so it may not be text. If it is, save it as UTF-8"
                + (hasMark || !charset.equals(UTF_8) ? "." : ", or name its encoding, as in --encoding UTF-16LE.");
    }

    private String adviceOnInvalidBytes(String piece) {
        if (hasMark) {
            // The mark overrules --encoding, so that option cannot help.
            return "Its byte order mark says that it is, so the file is cut short or damaged.";
        }
        if (!charset.equals(UTF_8)) {
            return "The file is cut short or damaged, or needs another --encoding.";
        }
        return piece.indexOf('\0') >= 0 ? adviceOnZeros() : "Name its encoding, as in --encoding windows-1252.";
    }
}
