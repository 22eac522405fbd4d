package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.quorate.fleet.local.Programs;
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
 * Runs a user's program while a lock or a loan is held, and sees that it has ended before the next holder can begin.
 *
 * <p>Where {@code setsid} and {@code bash} are found, the program gets a session of its own, and a watchdog process ends
 * everything in that session: when this class says so, when this JVM dies, or when it stalls. Elsewhere this class can
 * only end the program's present descendants, and only for as long as it runs itself.
 */
final class HeldProgram {
    static final String TOKEN = "QUORATE_FENCING_TOKEN";

    /**
     * Becomes the program once the watchdog, whose process id comes first, has opened its descriptor 9 to show that it
     * knows this process. Otherwise a JVM that is killed just after the start would leave a program that nobody watches.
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

    /** What is held: its fencing token, the length of its lease, and what is left of that, which is zero once it is lost. */
    record Hold(long token, Duration lease, Supplier<Duration> remaining) {}

    private final Hold hold;

    /** The program is stopped when only this much of the lease is left without a renewal. */
    private final Duration margin;

    private final @Nullable Process watchdog;
    private final Process process;

    private HeldProgram(List<String> words, Hold hold, Redirect input) throws IOException {
        this.hold = hold;
        margin = hold.lease().dividedBy(4);
        Optional<String> setsid = Programs.onPath("setsid");
        Optional<String> bash =
                Programs.onPath("bash").filter(found -> setsid.isPresent() && Files.exists(Path.of("/proc/self/stat")));
        List<String> command = new ArrayList<>(words);
        if (bash.isPresent()) {
            requireRunnable(words.get(0));
            watchdog = startWatchdog(setsid.orElseThrow(), bash.get());
            // A child of the JVM leads no group, so setsid does not fork. With -p, bash runs nothing from the
            // environment.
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
        ProcessBuilder builder = Programs.ofUser(command).inheritIO().redirectInput(input);
        builder.environment().put(TOKEN, Long.toString(hold.token()));

        process = builder.start();
    }

    /**
     * Gives the program's exit code, or nothing if the hold was lost. However it returns, all that the program started
     * has ended.
     *
     * @param input what the program reads, or null for the command's own standard input
     */
    static OptionalInt run(List<String> words, Hold hold, byte @Nullable [] input)
            throws IOException, InterruptedException {
        HeldProgram program = new HeldProgram(words, hold, input == null ? Redirect.INHERIT : Redirect.PIPE);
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
    static void awaitEnd(CompletableFuture<Void> ended) throws InterruptedException {
        CountDownLatch over = new CountDownLatch(1);
        var unused = ended.thenRun(over::countDown);
        over.await();
    }

    /** Says whether the program has ended by itself, before the watchdog could have had a reason to end it. */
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

    /** An interrupt does not cut it short, since the hold is given up next. */
    private void stop() {
        // A hold that was taken away has no time left to go by, and the program still needs some to finish.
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

    /** A fifth of the time is kept for the killing. */
    private static Duration graceWithin(Duration time) {
        return Collections.min(List.of(time.minus(time.dividedBy(5)), LONGEST_GRACE));
    }

    private void tell(String line) {
        if (watchdog != null) {
            try {
                watchdog.getOutputStream().write((line + "\n").getBytes(UTF_8));
                watchdog.getOutputStream().flush();
            } catch (IOException e) {
                // It has ended the program and itself, or somebody has killed it. Stopping covers both.
            }
        }
    }

    /** On a thread of its own, since the program need not read it. */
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

    /** Otherwise bash would report it, with an exit code that passes for the program's. */
    private static void requireRunnable(String program) {
        Path file = Path.of(program);
        if (program.contains("/")
                ? !Files.isExecutable(file) || Files.isDirectory(file)
                : Programs.onPath(program).isEmpty()) {
            throw Failure.invalid("Cannot run the program '" + program + "': it is missing, or not executable.");
        }
    }

    private static Process startWatchdog(String setsid, String bash) throws IOException {
        try (InputStream script =
                requireNonNull(HeldProgram.class.getResourceAsStream("/io/quorate/cli/watchdog.bash"))) {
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
