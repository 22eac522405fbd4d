package io.quorate.testkit.simulation.service;

import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.crypto.Digest;
import io.quorate.execution.service.ServiceResults;
import io.quorate.message.RequestResult;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.protocol.limits.RequestSizeLimit;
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
 * A user's own service as {@code ServiceCheck} tests it: how to make new copies of it, and how to make random requests
 * for it. The static methods describe what such a service returns, in a form that can be compared and printed.
 *
 * @param queries null if the service is not to be queried
 */
public record ServiceUnderTest(
        Supplier<? extends Service> services,
        Function<RandomGenerator, byte[]> commands,
        @Nullable Function<RandomGenerator, byte[]> queries) {

    /** A query with a payload of its own. Each copy of the service gets one, because a service may change the array. */
    record QueryCopy(
            byte[] payload,
            String caller,
            Instant time,
            Instant date,
            Duration timeSkipped,
            long memoryBudget,
            int serviceVersion)
            implements Query {
        QueryCopy(byte[] payload, Query query) {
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

    /**
     * Runs a call, and describes briefly what its caller would be told. A {@link LocalFailureException} is thrown on.
     */
    static String outcome(Supplier<byte[]> call) {
        try {
            return describe(ServiceResults.of(call.get(), new RequestSizeLimit(ProtocolLimits.REQUEST_BYTES, null)));
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            return describe(ServiceResults.of(e));
        }
    }

    public static String describe(RequestResult result) {
        return switch (result.outcome()) {
            case OK -> describe(result.bytes());
            case PARKED -> "parked";
            default -> result.failure().toString();
        };
    }

    public static String describe(byte[] bytes) {
        int shown = 24;
        return bytes.length <= shown
                ? "0x" + HexFormat.of().formatHex(bytes)
                : "0x" + HexFormat.of().formatHex(bytes, 0, shown) + "... (" + bytes.length + " bytes, digest "
                        + Digest.of(bytes) + ")";
    }

    public static byte[] snapshot(Service service) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        service.snapshot(bytes);
        return bytes.toByteArray();
    }
}
