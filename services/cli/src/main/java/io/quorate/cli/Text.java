package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/** Turns bytes that anyone may have stored into text. */
final class Text {
    private Text() {}

    /** The bytes as text, if they are well-formed UTF-8. */
    static Optional<String> decode(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        boolean exact = text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes);
        return exact ? Optional.of(text) : Optional.empty();
    }

    /** One line that cannot steer a terminal and that tells any two byte strings apart. */
    static String escape(byte[] bytes) {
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

    /** The text with its control characters spelled out. */
    static String oneLine(String text) {
        StringBuilder out = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\n') {
                out.append("\\n");
            } else if (c == '\t') {
                out.append("\\t");
            } else if (Character.isISOControl(c)) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        return out.toString();
    }
}
