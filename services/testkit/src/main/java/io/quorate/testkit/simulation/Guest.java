package io.quorate.testkit.simulation;

import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.chain.Limits;
import io.quorate.chain.SizeLimit;
import io.quorate.crypto.Digest;
import io.quorate.execution.Results;
import io.quorate.message.Result;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * An author's own service, and how to make its requests.
 *
 * @param queries absent if it is not to be queried
 */
public record Guest(
        Supplier<? extends Service> services,
        Function<RandomGenerator, byte[]> commands,
        @Nullable Function<RandomGenerator, byte[]> queries) {

    /** One query as a guest sees it. Each copy of the service gets its own, since it may change the payload. */
    record Asked(
            byte[] payload,
            String caller,
            Instant time,
            Instant date,
            Duration timeSkipped,
            long memoryBudget,
            int serviceVersion)
            implements Query {
        Asked(byte[] payload, Query query) {
            this(
                    payload,
                    query.caller(),
                    query.time(),
                    query.date(),
                    query.timeSkipped(),
                    query.memoryBudget(),
                    query.serviceVersion());
        }
    }

    /** What the caller would be told, in words that are short enough for a message. Local failures pass through. */
    static String outcome(Supplier<byte[]> call) {
        try {
            return describe(Results.of(call.get(), new SizeLimit(Limits.REQUEST_BYTES, null)));
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            return describe(Results.of(e));
        }
    }

    static String describe(Result result) {
        return switch (result.outcome()) {
            case OK -> describe(result.bytes());
            case PARKED -> "parked";
            default -> result.failure().toString();
        };
    }

    static String describe(byte[] bytes) {
        int shown = 24;
        return bytes.length <= shown
                ? "0x" + HexFormat.of().formatHex(bytes)
                : "0x" + HexFormat.of().formatHex(bytes, 0, shown) + "... (" + bytes.length + " bytes, digest "
                        + Digest.of(bytes) + ")";
    }

    static byte[] snapshot(Service service) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        service.snapshot(bytes);
        return bytes.toByteArray();
    }
}
