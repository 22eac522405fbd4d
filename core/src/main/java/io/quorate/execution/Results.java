package io.quorate.execution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.chain.SizeLimit;
import io.quorate.message.Result;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a service returns or throws into a {@link Result} whose bytes are the same on every replica. An unexpected
 * exception is reported by its class alone, because its message may differ between replicas or reveal data.
 */
public final class Results {
    private static final int MESSAGE_CHARS = 1000;

    /** A result may exceed the request limit by this much, so that the largest value can be returned with a header. */
    private static final int SLACK_BYTES = 1024;

    private Results() {}

    public static Result of(byte @Nullable [] bytes, SizeLimit limit) {
        if (bytes == null) {
            return Result.failed("The service returned null");
        }
        if (bytes.length > mostBytes(limit)) {
            return Result.failed("The result has " + bytes.length + " bytes; " + limit.describe() + " and a header of "
                    + SLACK_BYTES);
        }
        return new Result(Result.Outcome.OK, bytes);
    }

    static int mostBytes(SizeLimit limit) {
        return limit.bytes() + SLACK_BYTES;
    }

    public static Result of(Exception thrown) {
        if (!isMeant(thrown)) {
            return Result.failed("The service threw " + thrown.getClass().getName());
        }
        String message = Objects.requireNonNullElse(thrown.getMessage(), "");
        return new Result(
                thrown instanceof DeniedException
                        ? Result.Outcome.DENIED
                        : thrown instanceof RefusedException ? Result.Outcome.REFUSED : Result.Outcome.FAILED,
                message.substring(0, Math.min(message.length(), MESSAGE_CHARS)).getBytes(UTF_8));
    }

    /** Whether this is one of the exceptions that a service throws on purpose, and whose message goes to the caller. */
    static boolean isMeant(Exception thrown) {
        return thrown instanceof ServiceException
                || thrown instanceof DeniedException
                || thrown instanceof RefusedException;
    }
}
