package io.quorate.benchmarks.chaos;

import static java.util.Objects.requireNonNull;

import io.quorate.benchmarks.harness.ProcessCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Kills, pauses, wipes and restarts the replica processes of a chaos run. They are children of this process, so a
 * replica that exits by itself is noticed, with its exit code.
 */
final class ChaosReplicas {

    private final ProcessCluster processes;
    private final Map<Integer, Process> running = new TreeMap<>();
    private final Set<Integer> paused = new TreeSet<>();

    ChaosReplicas(ProcessCluster processes, PartitionableNetwork network) throws IOException {
        this.processes = processes;
        for (int id : ProcessCluster.IDS) {
            processes.set(id, "listen", network.listen(id));
            Files.writeString(hostsFile(id), PartitionableNetwork.hostsFile(id));
        }
    }

    /** Sends SIGKILL to all of them before waiting for any. */
    void kill(List<Integer> ids) throws IOException {
        requireNoneExited();
        List<Process> dying =
                ids.stream().filter(running::containsKey).map(running::remove).toList();
        dying.forEach(Process::destroyForcibly);
        dying.forEach(process -> process.onExit().join());
        paused.removeAll(ids);
    }

    void wipe(int id) throws IOException {
        kill(List.of(id));
        processes.wipe(id);
    }

    void pause(int id) throws IOException, InterruptedException {
        if (running.containsKey(id) && paused.add(id)) {
            signal(id, "STOP");
        }
    }

    /** Wakes those that are paused, and starts those that are dead. */
    void revive() throws IOException, InterruptedException {
        for (int id : ProcessCluster.IDS) {
            if (paused.remove(id)) {
                signal(id, "CONT");
            } else if (!running.containsKey(id)) {
                running.put(id, start(id));
            }
        }
    }

    void requireNoneExited() throws IOException {
        for (Map.Entry<Integer, Process> replica : running.entrySet()) {
            if (!replica.getValue().isAlive()) {

                throw new ChaosFailure("Replica " + replica.getKey() + " exited by itself, with code "
                        + replica.getValue().exitValue() + ". Its log ends:"
                        + processes.log(replica.getKey()).tail());
            }
        }
    }

    /**
     * Starts a replica without the launcher script, which would stop to rebuild if a source file changed during a long
     * run.
     */
    private Process start(int id) throws IOException {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx512m",
                "-Dquorate.log.traces=true",
                "-Djdk.net.hosts.file=" + hostsFile(id));
        return processes.startWithoutLauncher(id, options);
    }

    private void signal(int id, String name) throws IOException, InterruptedException {
        requireNoneExited();
        String pid = String.valueOf(requireNonNull(running.get(id)).pid());
        // The shell's own kill, since not every system has a program of that name.
        if (new ProcessBuilder("sh", "-c", "kill -s \"$0\" \"$1\"", name, pid)
                        .start()
                        .waitFor()
                != 0) {
            requireNoneExited();
            throw new IOException("SIG" + name + " could not be sent to replica " + id + ".");
        }
    }

    private Path hostsFile(int id) {
        return processes.root().resolve("hosts-" + id);
    }
}
