package io.quorate.cli.invocation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.cli.io.CommandFailure;
import io.quorate.fleet.local.ExternalPrograms;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's program while a lock or a loan is held, and ends it before the next holder can begin. Both rest on a
 * lease. The program is stopped once only a quarter of that lease is left without a renewal, so that it has gone when
 * the lease runs out.
 *
 * <p>Where {@code setsid}, {@code bash} and {@code /proc} exist, the program gets a process session of its own. A
 * watchdog process, {@code watchdog.bash}, ends everything in that session when this class tells it to, when this JVM
 * dies, or when this JVM stops sending it lines. Elsewhere this class can only end the program's current descendants,
 * and only while this JVM runs.
 */
public final class ProgramUnderLease {
    public static final String TOKEN = "QUORATE_FENCING_TOKEN";

    /**
     * A script that waits for the watchdog and then executes the program. Its first argument is the watchdog's process
     * id. The watchdog opens its file descriptor 9 once it has learnt the program's id. Without this wait, killing the
     * JVM just after the start would leave a program that nothing watches.
     */
    private static final String GATE = """
            until [[ -e /proc/$1/fd/9 ]]; do
              [[ -e /proc/$1/fd/0 ]] || exit 125
              command -p sleep 0.005
            done
            shift
            exec -- "$@"
            """;

    private static final Duration LONGEST_GRACE = Duration.ofSeconds(5);
    private static final Duration LOOK = Duration.ofMillis(100);

    /**
     * The lock or loan: its fencing token, the length of its lease, and the time left, which is zero once it is lost.
     */
    public record HeldLease(long token, Duration lease, Supplier<Duration> remaining) {}

    private final HeldLease hold;

    /** The program is stopped when only this much of the lease is left without a renewal. */
    private final Duration margin;

    private final @Nullable Process watchdog;
    private final Process process;

    private ProgramUnderLease(List<String> words, HeldLease hold, Redirect input) throws IOException {
        this.hold = hold;
        margin = hold.lease().dividedBy(4);
        Optional<String> setsid = ExternalPrograms.onPath("setsid");
        Optional<String> bash = ExternalPrograms.onPath("bash")
                .filter(found -> setsid.isPresent() && Files.exists(Path.of("/proc/self/stat")));
        List<String> command = new ArrayList<>(words);
        if (bash.isPresent()) {
            requireRunnable(words.get(0));
            watchdog = startWatchdog(setsid.orElseThrow(), bash.get());
            // A child of the JVM is no process group leader, so setsid does not fork and the process id stays the same.
            // With -p, bash runs no startup code from the environment.
            command.addAll(
                    0,
                    List.of(
                            setsid.orElseThrow(),
                            bash.get(),
                            "--norc",
                            "-p",
                            "-c",
                            GATE,
                            "gate",
                            Long.toString(watchdog.pid())));
        } else {
            watchdog = null;
        }
        ProcessBuilder builder = ExternalPrograms.ofUser(command).inheritIO().redirectInput(input);
        builder.environment().put(TOKEN, Long.toString(hold.token()));

        process = builder.start();
    }

    /**
     * Runs the program and returns its exit code, or empty if the lease was lost. Whether it returns or throws, it
     * first ends the program and the processes that the program started.
     *
     * @param input what the program reads, or null for the command's own standard input
     */
    public static OptionalInt run(List<String> words, HeldLease hold, byte @Nullable [] input)
            throws IOException, InterruptedException {
        ProgramUnderLease program =
                new ProgramUnderLease(words, hold, input == null ? Redirect.INHERIT : Redirect.PIPE);
        boolean inTime;
        try {
            program.tell(Long.toString(program.process.pid()));
            if (input != null) {
                program.feed(input);
            }
            inTime = program.awaitExit();
        } finally {
            program.stop();
        }
        return inTime ? OptionalInt.of(program.process.exitValue()) : OptionalInt.empty();
    }

    /** Waits until a lease ends. A command that was given no program to run does this instead. */
    public static void awaitEnd(CompletableFuture<Void> ended) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        var unused = ended.thenRun(over::countDown);
        over.await();
    }

    /**
     * Returns true if the program exits while the lease is safely held, and false once it is not. An exit after the
     * watchdog's deadline counts as false, because the watchdog may have caused it.
     */
    private boolean awaitExit() throws InterruptedException {
        while (true) {
            Duration patience = hold.remaining().get().minus(margin);
            if (patience.toMillis() <= 0) {
                return false;
            }
            long endNanos = System.nanoTime() + patience.toNanos();
            tell(patience.toMillis() + " " + graceWithin(margin).toMillis());
            boolean exited = process.waitFor(Math.min(patience.toNanos(), LOOK.toNanos()), TimeUnit.NANOSECONDS);
            if (System.nanoTime() - endNanos >= 0) {
                return false;
            }
            if (exited) {
                return !hold.remaining().get().isZero();
            }
        }
    }

    /**
     * Ends the program and its descendants, and waits for that. It ignores interrupts, because the caller releases the
     * lease next and the program must not outlive it.
     */
    private void stop() {
        // A revoked lease has no time left, but the program still gets a moment to clean up.
        Duration left = hold.remaining().get();
        Duration grace = graceWithin(left.isZero() ? margin : left);
        if (watchdog != null) {
            tell("0 " + grace.toMillis());
            watchdog.onExit().join();
        }
        if (process.isAlive()) {
            List<ProcessHandle> family = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList();
            family.forEach(ProcessHandle::destroy);
            process.onExit()
                    .completeOnTimeout(process, grace.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
            family.forEach(ProcessHandle::destroyForcibly);
        }
        process.onExit().join();
    }

    /**
     * How long to wait between SIGTERM and SIGKILL. A fifth of the available time is kept for SIGKILL to take effect.
     */
    private static Duration graceWithin(Duration time) {
        return Collections.min(List.of(time.minus(time.dividedBy(5)), LONGEST_GRACE));
    }

    /** Sends the watchdog a line, in the protocol that {@code watchdog.bash} describes. */
    private void tell(String line) {
        if (watchdog != null) {
            try {
                watchdog.getOutputStream().write((line + "\n").getBytes(UTF_8));
                watchdog.getOutputStream().flush();
            } catch (IOException e) {
                // The watchdog has finished or has been killed. In either case stop() ends whatever is left.
            }
        }
    }

    /** Writes the program's input from another thread, because the write blocks if the program does not read. */
    private void feed(byte[] input) {
        Thread writer = new Thread(
                () -> {
                    try (OutputStream in = process.getOutputStream()) {
                        in.write(input);
                    } catch (IOException e) {
                        // The program has ended without reading all of it.
                    }
                },
                "quorate-program-input");
        writer.setDaemon(true);
        writer.start();
    }

    /**
     * Fails early if the program cannot run. Bash would report that with an exit code that looks like the program's
     * own.
     */
    private static void requireRunnable(String program) {
        Path file = Path.of(program);
        if (program.contains("/")
                ? !Files.isExecutable(file) || Files.isDirectory(file)
                : ExternalPrograms.onPath(program).isEmpty()) {
            throw CommandFailure.invalid("Cannot run the program '" + program + "': it is missing, or not executable.");
        }
    }

    private static Process startWatchdog(String setsid, String bash) throws IOException {
        try (InputStream script =
                requireNonNull(ProgramUnderLease.class.getResourceAsStream("/io/quorate/cli/watchdog.bash"))) {
            // Its name is not the command's, so that it outlives a `pkill -f quorate`.
            ProcessBuilder builder = new ProcessBuilder(
                    setsid, bash, "--norc", "-c", new String(script.readAllBytes(), UTF_8), "program-watchdog");
            // Variables such as BASH_ENV and SHELLOPTS would change what the script does.
            builder.environment().keySet().retainAll(Set.of("PATH"));
            return builder.redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        }
    }
}
