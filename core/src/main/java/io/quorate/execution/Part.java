package io.quorate.execution;

import io.quorate.crypto.Digest;
import io.quorate.message.Content;
import org.jspecify.annotations.Nullable;

/** Encoded results of one bundle, from its request {@code first} on. */
final class Part {
    private final int first;
    private final byte[] bytes;
    private @Nullable Digest digest;

    Part(int first, byte[] bytes) {
        this.first = first;
        this.bytes = bytes;
    }

    /** Says that the results from here to the bundle's end are not kept. */
    static Part dropped(int first) {
        return new Part(first, new byte[0]);
    }

    int first() {
        return first;
    }

    byte[] bytes() {
        return bytes;
    }

    /** What every replica but the client's chosen one sends. */
    Content brief() {
        if (bytes.length <= Content.SMALL_BYTES) {
            return new Content.Whole(bytes);
        }
        if (digest == null) {
            digest = Digest.of(bytes);
        }
        return new Content.Digested(digest);
    }

    Content content(boolean whole) {
        return whole ? new Content.Whole(bytes) : brief();
    }
}
