package io.quorate.execution.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.message.RequestResult;
import io.quorate.protocol.limits.RequestSizeLimit;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a service returns or throws into a {@link RequestResult} whose bytes are the same on every replica. An unexpected
 * exception is reported by its class alone, because its message may differ between replicas or reveal data.
 */
public final class ServiceResults {
    private static final int MESSAGE_CHARS = 1000;

    /** A result may exceed the request limit by this much, so that the largest value can be returned with a header. */
    private static final int SLACK_BYTES = 1024;

    private ServiceResults() {}

    public static RequestResult of(byte @Nullable [] bytes, RequestSizeLimit limit) {
        if (bytes == null) {
            return RequestResult.failed("The service returned null");
        }
        if (bytes.length > mostBytes(limit)) {
            return RequestResult.failed("The result has " + bytes.length + " bytes; " + limit.describe()
                    + " and a header of " + SLACK_BYTES);
        }
        return new RequestResult(RequestResult.Outcome.OK, bytes);
    }

    static int mostBytes(RequestSizeLimit limit) {
        return limit.bytes() + SLACK_BYTES;
    }

    public static RequestResult of(Exception thrown) {
        if (!isMeantForCaller(thrown)) {
            return RequestResult.failed("The service threw " + thrown.getClass().getName());
        }
        String message = Objects.requireNonNullElse(thrown.getMessage(), "");
        return new RequestResult(
                thrown instanceof DeniedException
                        ? RequestResult.Outcome.DENIED
                        : thrown instanceof RefusedException
                                ? RequestResult.Outcome.REFUSED
                                : RequestResult.Outcome.FAILED,
                message.substring(0, Math.min(message.length(), MESSAGE_CHARS)).getBytes(UTF_8));
    }

    /** Whether this is one of the exceptions that a service throws on purpose, and whose message goes to the caller. */
    static boolean isMeantForCaller(Exception thrown) {
        return thrown instanceof ServiceException
                || thrown instanceof DeniedException
                || thrown instanceof RefusedException;
    }
}
