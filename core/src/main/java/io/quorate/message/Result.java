package io.quorate.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.codec.Encodable;
import io.quorate.codec.MalformedException;
import io.quorate.codec.Sink;
import io.quorate.codec.Source;
import java.util.List;

/** How one request ended on the replicas. Unless it is {@link Outcome#OK}, the bytes are a message in UTF-8. */
public record Result(Outcome outcome, byte[] bytes) implements Encodable {
    /** The ways a request ends. */
    public enum Outcome {
        OK,
        FAILED,
        DENIED;

        private static final List<Outcome> ALL = List.of(values());
    }

    public static Result failed(String message) {
        return new Result(Outcome.FAILED, message.getBytes(UTF_8));
    }

    public static Result decode(Source source) throws MalformedException {
        return new Result(source.getEnum(Outcome.ALL), source.getBytes());
    }

    @Override
    public void encode(Sink sink) {
        sink.putEnum(outcome).putBytes(bytes);
    }
}
