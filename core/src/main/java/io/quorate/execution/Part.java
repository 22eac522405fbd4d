package io.quorate.execution;

import io.quorate.crypto.Digest;
import io.quorate.message.Content;
import org.jspecify.annotations.Nullable;

/**
 * A run of one bundle's encoded results, starting with the request at index {@code first}. Each is sent as one reply.
 */
final class Part {
    private final int first;
    private final byte[] bytes;
    private @Nullable Digest digest;

    Part(int first, byte[] bytes) {
        this.first = first;
        this.bytes = bytes;
    }

    /** An empty part, which tells the client that the results from this index to the bundle's end were not kept. */
    static Part dropped(int first) {
        return new Part(first, new byte[0]);
    }

    int first() {
        return first;
    }

    byte[] bytes() {
        return bytes;
    }

    /**
     * The bytes if they are few, and otherwise their digest. Every replica but the client's chosen replier sends this.
     */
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
