package io.quorate.cli.cluster;

import io.quorate.ConfigurationException;
import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.LogConfigurator;
import io.quorate.cli.io.TerminalText;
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

/**
 * {@code quorate replica}: runs one replica in this process, until a signal arrives, it is removed from the cluster, or
 * it fails. This is also the process that {@code up} starts. A replica that stops by itself without an error has been
 * removed, and its directory is marked so that {@code up} does not start it again.
 */
@Command(
        name = "replica",
        description = "Run one replica in the foreground, until SIGTERM or Ctrl-C.",
        footer = "%nExample:%n  quorate replica cluster/replica-0")
public final class ReplicaCommand implements CommandAction {
    @Parameters(paramLabel = "DIR", description = "A replica-ID directory.")
    String directory = "";

    public static ReplicaCommand of(String directory) {
        ReplicaCommand command = new ReplicaCommand();
        command.directory = directory;
        return command;
    }

    @Override
    public void run(Invocation invocation) throws IOException {
        Path home = Path.of(directory);
        // A log that goes to a file always has stack traces, because it is too late to add --verbose after a crash.
        LogConfigurator.showProgress(
                invocation.options().verbose || Boolean.getBoolean(LogConfigurator.TRACES_PROPERTY));
        Replica.Builder builder = Replica.builder().directory(home);
        Supplier<Service> services = ServiceMismatchGuard.services(builder, home);
        CompletableFuture<Boolean> signalled = new CompletableFuture<>();
        onTermination(() -> signalled.complete(true));
        try (Replica replica = builder.keepRunning(services);
                PidFile pid = claim(invocation, home)) {
            CompletableFuture.anyOf(signalled, replica.stopped()).join();
            boolean byItself = !signalled.isDone();
            // Stop the replica before the pid file is removed, because others take its absence to mean that the port
            // and the data are free.
            replica.close();
            replica.stopped().join();
            if (byItself) {
                LocalReplica.markRemoved(home);
            }
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw cause instanceof ConfigurationException
                    ? CommandFailure.of(cause)
                    : new CommandFailure(
                            CommandFailure.Kind.FAILED,
                            "The replica has stopped: " + TerminalText.oneLine(chain(cause)) + advice(cause),
                            e);
        }
    }

    /**
     * Writes the pid file. It returns null for a read-only directory, since a replica whose settings and keys are
     * mounted read-only can still serve.
     */
    private static @Nullable PidFile claim(Invocation invocation, Path home) throws IOException {
        if (!Files.isWritable(home)) {
            invocation.note(home + " is read-only, so it gets no replica.pid and `down` will not find this replica.");
            return null;
        }
        return PidFile.claim(home);
    }

    /**
     * Returns the advice that the library attached to a failure as suppressed exceptions. It belongs in the log's last
     * line, which is what {@code up} shows.
     */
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
     * Runs the action on SIGTERM or SIGINT, in place of the JVM's shutdown, so that a clean stop exits with 0. A
     * shutdown hook could do that only by halting the JVM, which would cut short other hooks, such as a profiler's.
     * {@code sun.misc.Signal} is called by reflection, because a direct use gives a compiler warning that cannot be
     * suppressed.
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
            throw new CommandFailure(
                    CommandFailure.Kind.INVALID, "This JVM cannot handle signals. Was it started with -Xrs?", e);
        }
    }
}
