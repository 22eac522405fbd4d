package io.quorate.fleet.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Stops processes, and waits until they have exited. */
public final class ProcessStopper {
    public static final Duration GRACE = Duration.ofSeconds(30);

    private static final long POLL_MILLIS = 10;

    private ProcessStopper() {}

    /**
     * Asks the processes to stop, kills those that are still running after {@link #GRACE}, and returns the killed ones.
     * A replica loses no data in either case.
     */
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

    /** Waits at most this long for the processes to exit, and returns those that have not. */
    public static List<ProcessHandle> await(Collection<ProcessHandle> processes, Duration patience)
            throws InterruptedException {
        long deadlineNanos = System.nanoTime() + patience.toNanos();
        List<ProcessHandle> left = new ArrayList<>(processes);
        left.removeIf(ProcessStopper::hasExited);
        while (!left.isEmpty() && System.nanoTime() - deadlineNanos < 0) {
            Thread.sleep(POLL_MILLIS);
            left.removeIf(ProcessStopper::hasExited);
        }
        return left;
    }

    /**
     * Also counts a zombie process as exited. A container may have no init process to reap it, and Java would then
     * report it as alive for ever.
     */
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
