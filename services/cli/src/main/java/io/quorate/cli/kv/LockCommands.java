package io.quorate.cli.kv;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.InterruptOnShutdown;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgramUnderLease;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Lock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code kv lock}, {@code elect} and {@code leader}. An election is a lock whose holder also publishes a value. */
final class LockCommands {

    private static final String HOLDING =
            "The PROGRAM gets the fencing token in $" + ProgramUnderLease.TOKEN + ", and its exit code is this"
                    + " command's. If the lease is lost, it is stopped and the code is 3. Without a PROGRAM, the token is"
                    + " printed and held until this command is stopped.";

    private LockCommands() {}

    /** Acquires a lock and holds it while a program runs or, without a program, until the command is stopped. */
    abstract static class Holding implements CommandAction {
        @Parameters(index = "0", paramLabel = "NAME", description = "Its keys start with NAME/.")
        String name = "";

        @Option(
                names = "--ttl",
                paramLabel = "TIME",
                description = "How long it outlives a holder that dies. Default: 10s.")
        Duration timeToLive = Duration.ofSeconds(10);

        abstract Lock acquire(KeyValueClient store) throws InterruptedException;

        abstract List<String> program();

        @Override
        public void run(Invocation invocation) throws IOException {
            if (invocation.isShell()) {
                throw CommandFailure.invalid("The shell cannot hold a lock. Run this as a command of its own.");
            }
            try (InterruptOnShutdown stopped = new InterruptOnShutdown();
                    Lock lock = acquire(invocation.store())) {
                if (program().isEmpty()) {
                    invocation.result(lock.token());
                    invocation.out().flush();
                    invocation.out().begin();
                    ProgramUnderLease.awaitEnd(lock.lease().ended());
                    throw lost();
                }
                ProgramUnderLease.HeldLease hold =
                        new ProgramUnderLease.HeldLease(lock.token(), timeToLive, lock.lease()::remaining);
                int exitCode = ProgramUnderLease.run(program(), hold, null).orElseThrow(this::lost);
                if (exitCode != 0) {
                    throw CommandFailure.ofProgram(exitCode);
                }
            } catch (InterruptedException e) {
                // Stopped by the user, which is how a lock without a program is given up.
                Thread.currentThread().interrupt();
            }
        }

        private CommandFailure lost() {
            return new CommandFailure(
                    CommandFailure.Kind.UNAVAILABLE,
                    "'" + TerminalText.oneLine(name)
                            + "' is lost: its lease was revoked, or could not be renewed within --ttl.");
        }
    }

    @Command(
            name = "lock",
            description = {"Wait for a lock, and hold it while a program runs.", HOLDING},
            footer = "%nExample:%n  quorate kv lock nightly --wait 1m -- ./report.sh")
    static final class Acquire extends Holding {
        @Parameters(index = "1..*", paramLabel = "PROGRAM", description = "A program and its arguments, after --.")
        List<String> program = new ArrayList<>();

        @Option(
                names = "--wait",
                paramLabel = "TIME",
                description = "Exit with 1 if it is not free by then. Default: for ever.")
        @Nullable
        Duration patience;

        @Override
        Lock acquire(KeyValueClient store) throws InterruptedException {
            return patience == null
                    ? store.lock(name, timeToLive)
                    : store.tryLock(name, timeToLive, patience)
                            .orElseThrow(() -> new CommandFailure(
                                    CommandFailure.Kind.CONDITION_FALSE,
                                    "Another holds the lock '" + TerminalText.oneLine(name) + "'."));
        }

        @Override
        List<String> program() {
            return program;
        }
    }

    @Command(
            name = "elect",
            description = {"Wait to become an election's leader, and lead while a program runs.", HOLDING},
            footer = "%nExample:%n  quorate kv elect scheduler host-a:8080 -- ./scheduler")
    static final class Elect extends Holding {
        @Parameters(index = "1", paramLabel = "VALUE", description = "What `kv leader` is to print.")
        String value = "";

        @Parameters(index = "2..*", paramLabel = "PROGRAM", description = "A program and its arguments, after --.")
        List<String> program = new ArrayList<>();

        @Override
        Lock acquire(KeyValueClient store) throws InterruptedException {
            return store.campaign(name, value, timeToLive);
        }

        @Override
        List<String> program() {
            return program;
        }
    }

    @Command(
            name = "leader",
            description =
                    "Print the value of an election's leader; with --json, its token too. Exits with 1 if it has none.",
            footer = "%nExample:%n  quorate kv leader scheduler")
    static final class Leader implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The election or lock.")
        String name = "";

        @Override
        public void run(Invocation invocation) throws IOException {
            Entry leader = invocation
                    .store()
                    .leader(name)
                    .orElseThrow(() -> new CommandFailure(
                            CommandFailure.Kind.NOT_FOUND, "Nobody holds '" + TerminalText.oneLine(name) + "'."));
            invocation.result(
                    JsonObject.ok()
                            .withBytes("value", leader.value())
                            .with("token", leader.revision())
                            .with("writer", leader.writer())
                            .with("lease", leader.lease()),
                    TerminalText.escape(leader.value()));
        }
    }
}
