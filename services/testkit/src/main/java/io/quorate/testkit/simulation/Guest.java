package io.quorate.testkit.simulation;

import io.quorate.Command;
import io.quorate.DeniedException;
import io.quorate.LocalFailureException;
import io.quorate.Query;
import io.quorate.QuorateException;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.crypto.Digest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Random;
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

    /** One request as a guest sees it. Each copy of the service gets its own, since it may change the payload. */
    record Asked(byte[] payload, String caller, long position, Instant time, Random random) implements Command, Query {
        @Override
        public boolean byAdministrator() {
            throw new UnsupportedOperationException();
        }

        @Override
        public long session() {
            throw new UnsupportedOperationException();
        }

        @Override
        public long park() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void setTimer(long timer, Instant due) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void cancelTimer(long timer) {
            throw new UnsupportedOperationException();
        }

        @Override
        public boolean reply(long ticket, byte[] result) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void fail(long ticket, QuorateException failure) {
            throw new UnsupportedOperationException();
        }
    }

    /** What the caller would be told, in words that are short enough for a message. Local failures pass through. */
    static String outcome(Supplier<byte[]> call) {
        try {
            byte[] result = call.get();
            return result == null ? "null" : describe(result);
        } catch (LocalFailureException e) {
            throw e;
        } catch (ServiceException | DeniedException e) {
            return e.toString();
        } catch (RuntimeException e) {
            return e.getClass().getName();
        }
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
