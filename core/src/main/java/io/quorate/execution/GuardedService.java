package io.quorate.execution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.LocalFailureException;
import io.quorate.Service;
import io.quorate.ServiceException;
import io.quorate.message.Result;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Calls the user's service, and tells its three kinds of failure apart: a result for the caller, a failure of the
 * service on this replica ({@link LocalFailureException}), and a failure of the storage under it ({@link IOException}).
 */
final class GuardedService {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedService.class);
    private static final int MESSAGE_CHARS = 1000;

    private final Service service;
    private final BooleanSupplier stopping;
    private final Set<Class<?>> reported = new HashSet<>();

    GuardedService(Service service, BooleanSupplier stopping) {
        this.service = service;
        this.stopping = stopping;
    }

    Result call(Invocation request, boolean changes, boolean ordered, int maxReplyBytes) {
        byte[] bytes;
        try {
            bytes = changes ? service.execute(request) : service.query(request);
        } catch (LocalFailureException | Error e) {
            throw failure(request, ordered, e);
        } catch (Exception e) {
            if (stopping.getAsBoolean()) {
                throw failure(request, ordered, e); // Probably the interruption, which no other replica saw.
            }
            return resultOf(e);
        }
        if (bytes == null) {
            return Result.failed("The service returned null");
        }
        if (bytes.length > maxReplyBytes) {
            return Result.failed(
                    "The result has " + bytes.length + " bytes; request.max-bytes allows " + maxReplyBytes);
        }
        return new Result(Result.Outcome.OK, bytes);
    }

    private Result resultOf(Exception e) {
        if (e instanceof ServiceException || e instanceof DeniedException) {
            String message = Objects.requireNonNullElse(e.getMessage(), "");
            byte[] text = message.substring(0, Math.min(message.length(), MESSAGE_CHARS))
                    .getBytes(UTF_8);
            return new Result(e instanceof DeniedException ? Result.Outcome.DENIED : Result.Outcome.FAILED, text);
        }
        if (reported.add(e.getClass())) {
            // The message is left out: it may quote a payload.
            LOG.warn(
                    "The service threw {} at {}; further ones are not logged",
                    e.getClass().getName(),
                    origin(e));
        }
        return Result.failed("The service threw " + e.getClass().getName());
    }

    private static List<StackTraceElement> origin(Exception e) {
        return Arrays.stream(e.getStackTrace()).limit(4).toList();
    }

    private static LocalFailureException failure(Invocation request, boolean ordered, Throwable cause) {
        String message = ordered
                ? "The service failed on the request at position " + request.position() + " with " + cause
                        + ". If it stops every replica, and again on each start, `quorate skip` can skip that position"
                : "The service failed on a read with " + cause;
        LocalFailureException failure = new LocalFailureException(message, cause);
        if (ordered) {
            failure.addSuppressed(new FailedRequest(request.instance, request.position()));
        }
        return failure;
    }

    void snapshot(OutputStream out) throws IOException {
        Output guarded = new Output(out);
        stream("write its snapshot", guarded.guard, () -> service.snapshot(guarded));
    }

    void restore(InputStream in) throws IOException {
        Input guarded = new Input(in);
        stream("restore a snapshot", guarded.guard, () -> service.restore(guarded));
    }

    private interface Streaming {
        void run() throws IOException;
    }

    private static void stream(String task, Guard guard, Streaming work) throws IOException {
        try {
            work.run();
        } catch (Exception | Error e) {
            guard.rethrow();
            throw new LocalFailureException("The service failed to " + task + ": " + e, e);
        }
        guard.rethrow();
    }

    /** Remembers that the storage failed, whatever the service then makes of the exception. */
    private final class Guard {
        private @Nullable IOException failure;

        void check() throws IOException {
            if (failure == null && stopping.getAsBoolean()) {
                failure = new IOException("The replica is stopping");
            }
            rethrow();
        }

        IOException remember(IOException e) {
            failure = e;
            return e;
        }

        void rethrow() throws IOException {
            if (failure != null) {
                throw failure;
            }
        }
    }

    private final class Output extends OutputStream {
        final Guard guard = new Guard();
        private final OutputStream out;

        Output(OutputStream out) {
            this.out = out;
        }

        @Override
        public void write(int value) throws IOException {
            try {
                out.write(value);
            } catch (IOException e) {
                throw guard.remember(e);
            }
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            guard.check();
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                throw guard.remember(e);
            }
        }
    }

    private final class Input extends InputStream {
        final Guard guard = new Guard();
        private final InputStream in;

        Input(InputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            try {
                return in.read();
            } catch (IOException e) {
                throw guard.remember(e);
            }
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            guard.check();
            try {
                return in.read(bytes, offset, length);
            } catch (IOException e) {
                throw guard.remember(e);
            }
        }
    }
}
