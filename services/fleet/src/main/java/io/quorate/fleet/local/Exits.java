package io.quorate.fleet.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Ends processes, and waits until they are gone. */
public final class Exits {
    public static final Duration GRACE = Duration.ofSeconds(30);

    private static final long POLL_MILLIS = 10;

    private Exits() {}

    /** Asks processes to stop, kills those that will not, and gives the latter. A replica loses nothing either way. */
    public static List<ProcessHandle> stop(Collection<ProcessHandle> processes)
            throws IOException, InterruptedException {
        for (ProcessHandle process : processes) {
            if (!process.destroy() && process.isAlive()) {
                throw new IOException("Process " + process.pid() + " cannot be stopped. Is it another user's?");
            }
        }
        List<ProcessHandle> stubborn = await(processes, GRACE);
        kill(stubborn);
        return stubborn;
    }

    public static void kill(Collection<ProcessHandle> processes) throws InterruptedException {
        processes.forEach(ProcessHandle::destroyForcibly);
        for (ProcessHandle survivor : await(processes, GRACE)) {
            throw new IllegalStateException("Process " + survivor.pid() + " has outlived SIGKILL.");
        }
    }

    /** Gives the processes that are still there after this long. */
    public static List<ProcessHandle> await(Collection<ProcessHandle> processes, Duration patience)
            throws InterruptedException {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        List<ProcessHandle> left = new ArrayList<>(processes);
        left.removeIf(Exits::hasExited);
        while (!left.isEmpty() && System.nanoTime() - deadlineNanos < 0) {
            Thread.sleep(POLL_MILLIS);
            left.removeIf(Exits::hasExited);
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
