package io.quorate.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.WaitEndedException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import java.util.List;

/**
 * The outcome of one request. If the outcome is {@link Outcome#OK}, the bytes are the service's result. Otherwise they
 * are a message in UTF-8.
 */
public record RequestResult(Outcome outcome, byte[] bytes) implements Encodable {
    public static final int HEADER_BYTES = 1 + Integer.BYTES;

    /** The ways a request ends. */
    public enum Outcome {
        OK,
        FAILED,
        DENIED,
        REFUSED,

        /** The command has not ended yet. Its answer follows in a {@link ReplyMessage.LateReply}. */
        PARKED,
        /** The service never saw the request, since its results could not have been kept. A query is sent again. */
        NOT_RUN,
        /** A parked command has ended without the service's answer. */
        WAIT_ENDED;

        private static final List<Outcome> ALL = List.of(values());
    }

    public static RequestResult failed(String message) {
        return new RequestResult(Outcome.FAILED, message.getBytes(UTF_8));
    }

    public static RequestResult waitEnded(String message) {
        return new RequestResult(Outcome.WAIT_ENDED, message.getBytes(UTF_8));
    }

    /** The exception to throw to the caller for an outcome other than {@link Outcome#OK}. */
    public QuorateException failure() {
        String message = new String(bytes, UTF_8);
        return switch (outcome) {
            case DENIED -> new DeniedException(message);
            case REFUSED, NOT_RUN -> new RefusedException(message);
            case WAIT_ENDED -> new WaitEndedException(message);
            default -> new ServiceException(message);
        };
    }

    public static RequestResult decode(ByteReader reader) throws MalformedException {
        return new RequestResult(reader.getEnum(Outcome.ALL), reader.getBytes());
    }

    @Override
    public void encode(ByteWriter writer) {
        writer.putEnum(outcome).putBytes(bytes);
    }
}
