package io.quorate.execution.service;

import io.quorate.ConfigurationException;
import io.quorate.DirectCall;
import io.quorate.LocalFailureException;
import io.quorate.Service;
import io.quorate.membership.View;
import io.quorate.message.RequestResult;
import io.quorate.protocol.limits.RequestSizeLimit;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes every call to the user's service, and sorts what the service throws into three kinds:
 *
 * <ul>
 *   <li>An ordinary exception is assumed to happen on every replica, and becomes the caller's result. A snapshot or a
 *       restore has no caller, so there it counts as the next kind.
 *   <li>An {@link Error} or a {@link LocalFailureException} may have happened on this replica alone. It is thrown on
 *       as a {@code LocalFailureException}, because treating it as a result would make this replica diverge.
 *   <li>A failure of the stream under a snapshot is thrown as an {@link IOException}, even if the service wrapped or
 *       swallowed it. A damaged checkpoint is thus not blamed on the service, and a truncated one is never published.
 * </ul>
 */
public final class GuardedService {
    private static final Logger LOG = LoggerFactory.getLogger(GuardedService.class);
    private static final byte[] NOTHING = {};

    private final Service service;
    private final BooleanSupplier stopping;
    private final Set<Class<?>> reported = new HashSet<>();

    public GuardedService(Service service, BooleanSupplier stopping) {
        this.service = service;
        this.stopping = stopping;
    }

    /**
     * Throws if the view needs a later version of the service. That stops the replica, which would otherwise diverge.
     */
    public void requireSupportFor(View view) {
        if (view.serviceVersion() > service.version()) {
            throw new ConfigurationException("The cluster has agreed on version " + view.serviceVersion()
                    + " of the service, and this replica's supports only " + service.version() + ". Upgrade it.");
        }
    }

    RequestResult execute(CommandContext command, long instance, RequestSizeLimit limit) {
        try {
            byte[] bytes = service.execute(command);
            return ServiceResults.of(command.parked == null ? bytes : NOTHING, limit);
        } catch (Exception | Error e) {
            return resultOf(e, instance, command.position(), false);
        }
    }

    /** Runs a query. The position is 0 unless the query is ordered. */
    public RequestResult query(
            String caller, byte[] payload, BatchContext batchContext, long position, int maxReplyBytes) {
        try {
            return ServiceResults.of(
                    service.query(new QueryContext(payload, caller, batchContext)),
                    batchContext.sizeLimit(maxReplyBytes));
        } catch (Exception | Error e) {
            return resultOf(e, batchContext.instance(), position, true);
        }
    }

    /**
     * Makes a call that no client waits for, so an ordinary exception is only logged. The position is 0 unless it is
     * ordered.
     */
    public void deliverNotice(Consumer<Service> notice, long instance, long position) {
        try {
            notice.accept(service);
        } catch (Exception | Error e) {
            report(survivable(e, instance, position, false));
        }
    }

    /** Passes on a direct call. It returns the failure for the caller if the service threw, and otherwise null. */
    public @Nullable RequestResult direct(DirectCall call) {
        try {
            service.onDirectCall(call);
            return null;
        } catch (Exception | Error e) {
            return resultOf(e, 0, 0, false);
        }
    }

    public boolean mayBackUp(String caller, long instance, long position) {
        boolean[] may = {false};
        deliverNotice(asked -> may[0] = asked.mayBackUp(caller), instance, position);
        return may[0];
    }

    /** Whether the service overrides {@link Service#mayBackUp}. */
    public boolean decidesOnBackups() {
        try {
            return service.getClass().getMethod("mayBackUp", String.class).getDeclaringClass() != Service.class;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every service has that method", e);
        }
    }

    public long memoryUsed() {
        long[] bytes = {0};
        deliverNotice(asked -> bytes[0] = asked.memoryUsed(), 0, 0);
        return Math.max(0, bytes[0]);
    }

    private RequestResult resultOf(Throwable thrown, long instance, long position, boolean query) {
        Exception e = survivable(thrown, instance, position, query);
        if (!ServiceResults.isMeantForCaller(e)) {
            report(e);
        }
        return ServiceResults.of(e);
    }

    /**
     * Returns an exception that may become a result, and throws for any other. None may while the replica stops,
     * because it was probably caused by the interrupt, which no other replica saw.
     */
    private Exception survivable(Throwable thrown, long instance, long position, boolean query) {
        if (thrown instanceof Exception e && !(e instanceof LocalFailureException) && !stopping.getAsBoolean()) {
            return e;
        }
        throw failure(instance, position, query, thrown);
    }

    private void report(Exception e) {
        if (reported.add(e.getClass())) {
            // The message is left out: it may quote a payload.
            LOG.warn(
                    "The service threw {} at {}; further ones are not logged",
                    e.getClass().getName(),
                    origin(e));
        }
    }

    private static List<StackTraceElement> origin(Exception e) {
        return Arrays.stream(e.getStackTrace()).limit(4).toList();
    }

    private static LocalFailureException failure(long instance, long position, boolean query, Throwable cause) {
        boolean ordered = position > 0;
        String message = ordered
                ? "The service failed on the request at position " + position + ", in instance " + instance + ", with "
                        + cause
                : "The service failed on a read with " + cause;
        LocalFailureException failure = new LocalFailureException(message, cause);
        if (ordered) {
            failure.addSuppressed(new FailedRequest(instance, position, query));
        }
        return failure;
    }

    public void snapshot(OutputStream out) throws IOException {
        Output guarded = new Output(out);
        stream("write its snapshot", guarded.guard, () -> service.snapshot(guarded));
    }

    public void restore(InputStream in) throws IOException {
        Input guarded = new Input(in);
        stream("restore a snapshot", guarded.guard, () -> service.restore(guarded));
    }

    private interface Streaming {
        void run() throws IOException;
    }

    private static void stream(String task, StorageFailureGuard guard, Streaming work) throws IOException {
        try {
            work.run();
        } catch (Exception | Error e) {
            guard.rethrow();
            throw new LocalFailureException("The service failed to " + task + ": " + e, e);
        }
        guard.rethrow();
    }

    /**
     * Remembers that the stream failed, in case the service wraps or swallows the exception. It also aborts the stream
     * on a stop.
     */
    private final class StorageFailureGuard {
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
        final StorageFailureGuard guard = new StorageFailureGuard();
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
        final StorageFailureGuard guard = new StorageFailureGuard();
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
