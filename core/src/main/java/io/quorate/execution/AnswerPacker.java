package io.quorate.execution;

import io.quorate.codec.Sink;
import io.quorate.crypto.Digest;
import io.quorate.message.Content;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.Result;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Encodes the answers to the queries of one unordered read into messages, as they are computed. */
final class AnswerPacker {
    private final long id;
    private final boolean whole;
    private ByteBuffer buffer = ByteBuffer.allocate(256);
    private int first;
    private int count;

    /**
     * @param whole whether large results are sent in full; otherwise only their digests are
     */
    AnswerPacker(long id, boolean whole) {
        this.id = id;
        this.whole = whole;
    }

    /** Adds the next answer, and returns its full size even if only its digest is sent. */
    int add(Result result) {
        int bytes = Result.HEADER_BYTES + result.bytes().length;
        if (whole || bytes <= Content.SMALL_BYTES) {
            Content.Whole.encode(result, roomFor(Content.HEADER_BYTES + bytes));
        } else {
            new Content.Digested(Digest.of(result)).encode(roomFor(Content.HEADER_BYTES + Digest.BYTES));
        }
        count++;
        return bytes;
    }

    /** Returns a message with the answers that were added since the last call. */
    Answers take() {
        Answers answers = new Answers(id, first, count, Arrays.copyOf(buffer.array(), buffer.position()));
        buffer.clear();
        first += count;
        count = 0;
        return answers;
    }

    private Sink roomFor(int bytes) {
        if (bytes > buffer.remaining()) {
            buffer = ByteBuffer.allocate(2 * buffer.position() + bytes).put(buffer.flip());
        }
        return Sink.into(buffer);
    }
}
