package io.quorate.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "down",
        description = "Stop replicas cleanly. Their data stays.",
        footer = "%nExample:%n  quorate down%n  quorate down 2 3")
final class DownCommand implements Action {
    private static final Duration GRACE = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 10;

    @Parameters(paramLabel = "ID", description = "Which replicas. Default: all.")
    List<Integer> ids = new ArrayList<>();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        Map<Integer, ProcessHandle> running = new TreeMap<>();
        for (LocalReplica replica : invocation.options().clusterDirectory().replicas(ids)) {
            replica.process().ifPresent(process -> running.put(replica.id(), process));
        }
        for (ProcessHandle killed : stop(running.values())) {
            invocation.note(
                    "Process " + killed.pid() + " did not stop in " + GRACE.toSeconds() + " s, and was killed.");
        }
        invocation.result(
                Json.ok().with("stopped", running.keySet()),
                running.isEmpty() ? "No replica was running." : "Replicas " + running.keySet() + " have stopped.");
    }

    /** Asks processes to stop, kills those that will not, and gives the latter. A replica loses nothing either way. */
    static List<ProcessHandle> stop(Collection<ProcessHandle> processes) throws InterruptedException {
        for (ProcessHandle process : processes) {
            if (!process.destroy() && process.isAlive()) {
                throw Failure.invalid("Process " + process.pid() + " cannot be stopped. Is it another user's?");
            }
        }
        List<ProcessHandle> stubborn = awaitExit(processes);
        kill(stubborn);
        return stubborn;
    }

    static void kill(Collection<ProcessHandle> processes) throws InterruptedException {
        processes.forEach(ProcessHandle::destroyForcibly);
        for (ProcessHandle survivor : awaitExit(processes)) {
            throw new Failure(Failure.Kind.FAILED, "Process " + survivor.pid() + " has outlived SIGKILL.");
        }
    }

    /** Gives the processes that are still there after the grace period. */
    private static List<ProcessHandle> awaitExit(Collection<ProcessHandle> processes) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + GRACE.toNanos();
        List<ProcessHandle> left = new ArrayList<>(processes);
        left.removeIf(DownCommand::hasExited);
        while (!left.isEmpty() && System.nanoTime() - deadlineNanos < 0) {
            Thread.sleep(POLL_MILLIS);
            left.removeIf(DownCommand::hasExited);
        }
        return left;
    }

    /** In a container nobody may reap an orphan, which Java then counts as alive for ever. Linux knows better. */
    private static boolean hasExited(ProcessHandle process) {
        try {
            String status = Files.readString(Path.of("/proc", Long.toString(process.pid()), "status"));
            if (status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n")) {
                return true;
            }
        } catch (IOException e) {
            // It is gone, or this is not Linux.
        }
        return !process.isAlive();
    }
}
