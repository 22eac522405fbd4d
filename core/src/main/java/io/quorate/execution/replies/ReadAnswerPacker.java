package io.quorate.execution.replies;

import io.quorate.codec.ByteWriter;
import io.quorate.crypto.Digest;
import io.quorate.message.ReplyMessage.Answers;
import io.quorate.message.RequestResult;
import io.quorate.message.ResultContent;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Encodes the answers to the queries of one unordered read into messages, as they are computed. */
final class ReadAnswerPacker {
    private final long id;
    private final boolean whole;
    private ByteBuffer buffer = ByteBuffer.allocate(256);
    private int first;
    private int count;

    /**
     * @param whole whether large results are sent in full; otherwise only their digests are
     */
    ReadAnswerPacker(long id, boolean whole) {
        this.id = id;
        this.whole = whole;
    }

    /** Adds the next answer, and returns its full size even if only its digest is sent. */
    int add(RequestResult result) {
        int bytes = RequestResult.HEADER_BYTES + result.bytes().length;
        if (whole || bytes <= ResultContent.SMALL_BYTES) {
            ResultContent.Whole.encode(result, roomFor(ResultContent.HEADER_BYTES + bytes));
        } else {
            new ResultContent.Digested(Digest.of(result)).encode(roomFor(ResultContent.HEADER_BYTES + Digest.BYTES));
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

    private ByteWriter roomFor(int bytes) {
        if (bytes > buffer.remaining()) {
            buffer = ByteBuffer.allocate(2 * buffer.position() + bytes).put(buffer.flip());
        }
        return ByteWriter.into(buffer);
    }
}
