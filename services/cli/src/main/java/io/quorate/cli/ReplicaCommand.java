package io.quorate.cli;

import io.quorate.ConfigurationException;
import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.PidFile;
import java.io.IOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "replica",
        description = "Run one replica in the foreground, until SIGTERM or Ctrl-C.",
        footer = "%nExample:%n  quorate replica cluster/replica-0")
final class ReplicaCommand implements Action {
    @Parameters(paramLabel = "DIR", description = "A replica-ID directory.")
    String directory = "";

    static ReplicaCommand of(String directory) {
        ReplicaCommand command = new ReplicaCommand();
        command.directory = directory;
        return command;
    }

    @Override
    public void run(Invocation invocation) throws IOException {
        Path home = Path.of(directory);
        // Nobody can add --verbose after the event, so a log that goes to a file keeps its stack traces.
        Logging.showProgress(invocation.options().verbose || Boolean.getBoolean(Logging.TRACES_PROPERTY));
        Replica.Builder builder = Replica.builder().directory(home);
        Supplier<Service> services = DataOwner.services(builder, home);
        CompletableFuture<Boolean> signalled = new CompletableFuture<>();
        onTermination(() -> signalled.complete(true));
        try (Replica replica = builder.keepRunning(services);
                PidFile pid = claim(invocation, home)) {
            CompletableFuture.anyOf(signalled, replica.stopped()).join();
            boolean byItself = !signalled.isDone();
            // The pid file goes last: while it is there, the port and the data are taken.
            replica.close();
            replica.stopped().join();
            if (byItself) {
                LocalReplica.markRemoved(home);
            }
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw cause instanceof ConfigurationException
                    ? Failure.of(cause)
                    : new Failure(
                            Failure.Kind.FAILED,
                            "The replica has stopped: " + Text.oneLine(chain(cause)) + advice(cause),
                            e);
        }
    }

    /** A directory of settings and keys may be mounted read-only, which is no reason not to serve. */
    private static @Nullable PidFile claim(Invocation invocation, Path home) throws IOException {
        if (!Files.isWritable(home)) {
            invocation.note(home + " is read-only, so it gets no replica.pid and `down` will not find this replica.");
            return null;
        }
        return PidFile.claim(home);
    }

    /** The library attaches its advice to the failure. It goes into the last line, which is what `up` shows. */
    private static String advice(Throwable failure) {
        return Arrays.stream(failure.getSuppressed())
                .filter(ConfigurationException.class::isInstance)
                .map(advice -> ". " + advice.getMessage())
                .collect(Collectors.joining());
    }

    private static String chain(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure.toString() : failure + "; caused by " + cause;
    }

    /**
     * A shutdown hook could not make a clean stop exit with 0 without cutting other hooks short, a profiler's among
     * them. {@code sun.misc.Signal} is kept for this use, but the compiler warns of it unless it is reached by name.
     */
    private static void onTermination(Runnable action) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Object handler = MethodHandleProxies.asInterfaceInstance(
                    handlerType,
                    MethodHandles.dropArguments(
                            MethodHandles.publicLookup()
                                    .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                                    .bindTo(action),
                            0,
                            signal));
            for (String name : List.of("TERM", "INT")) {
                signal.getMethod("handle", signal, handlerType)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
            }
        } catch (ReflectiveOperationException e) {
            throw new Failure(Failure.Kind.INVALID, "This JVM cannot handle signals. Was it started with -Xrs?", e);
        }
    }
}
