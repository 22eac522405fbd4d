package io.quorate.runtime.directory;

import io.quorate.LocalFailureException;
import io.quorate.protocol.limits.ProtocolLimits;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells the operator what to do about the failure that has stopped a replica. It suggests {@code quorate skip} only
 * where skipping the request would help, and not, for example, for a temporary failure or a command that has run
 * before.
 */
final class StopFailureAdvice {
    private static final int MOST_CAUSES = 16;

    private StopFailureAdvice() {}

    /**
     * Returns the advice for the log, if there is any.
     *
     * @param answered the last instance whose results this replica may have given
     * @param recorded whether the evidence that {@code skip} asks for has been written
     */
    static Optional<String> of(
            Throwable failure, StopRecordFile.@Nullable Request request, long answered, boolean recorded) {
        boolean skippable = request != null && recorded && !isTemporary(failure);
        if (isOutOfMemory(failure)) {
            String heap = "The heap of " + Runtime.getRuntime().maxMemory() / ProtocolLimits.MIB
                    + " MiB ran out. Start this replica with a larger one, as with JAVA_OPTS=-Xmx<size>.";
            // Skipping is suggested only for a query. Skipping a command loses data, and the heap may simply be too
            // small for it.
            return Optional.of(
                    skippable && request != null && request.query() && isHeapMostlyFree()
                            ? heap + " But most of the heap was free before this query. " + skipping(request)
                            : heap);
        }
        if (!skippable || request == null) {
            return Optional.empty();
        }
        if (!request.query() && answered >= request.instance()) {
            return Optional.of("This replica may have run the request at position " + request.position()
                    + " before, and its caller may have the result. Undo what has changed since then, such as the"
                    + " service's code or the JVM's options, or mend the service.");
        }
        return Optional.of(skipping(request));
    }

    private static String skipping(StopRecordFile.Request request) {
        return "If the request stops every replica, and again at each start, stop them all and run `quorate skip "
                + request.position() + "` in a cluster's directory that has admin/ and "
                + (request.query()
                        ? "the directories of the replicas that it stopped. It is a query, so that undoes nothing."
                        : "every member's directory. That refuses if any of them may have answered the request.");
    }

    private static boolean isTemporary(Throwable failure) {
        return (failure instanceof LocalFailureException local && local.isTemporary())
                || (failure.getCause() instanceof LocalFailureException cause && cause.isTemporary());
    }

    private static boolean isOutOfMemory(Throwable failure) {
        Throwable link = failure;
        for (int depth = 0; link != null && depth < MOST_CAUSES; depth++, link = link.getCause()) {
            if (link instanceof OutOfMemoryError) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether the service's state takes less than half of the heap. What the failed query allocated is garbage by now,
     * so a collection leaves only the state.
     */
    private static boolean isHeapMostlyFree() {
        Runtime runtime = Runtime.getRuntime();
        runtime.gc();
        return runtime.totalMemory() - runtime.freeMemory() < runtime.maxMemory() / 2;
    }
}
