package io.quorate.kv.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Encodes keys and values as UTF-8, and rejects text that UTF-8 cannot represent. */
public final class StrictUtf8 {
    private StrictUtf8() {}

    /**
     * Throws {@link IllegalArgumentException} for half of a surrogate pair. The JDK would write a question mark
     * instead, so that two different strings became the same key.
     */
    public static byte[] bytes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                throw new IllegalArgumentException("The text has half of a surrogate pair, which UTF-8 cannot hold.");
            }
        }
        return text.getBytes(UTF_8);
    }
}
