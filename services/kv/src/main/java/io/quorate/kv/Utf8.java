package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The bytes of text that is to be stored. */
final class Utf8 {
    private Utf8() {}

    /** The JDK would write a question mark for half of a surrogate pair, and so make one key of two. */
    static byte[] bytes(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                throw new IllegalArgumentException("The text has half of a surrogate pair, which UTF-8 cannot hold.");
            }
        }
        return text.getBytes(UTF_8);
    }
}
