package io.quorate.cli;

import io.quorate.fleet.local.Exits;
import io.quorate.fleet.local.LocalReplica;
import java.io.IOException;
import java.util.ArrayList;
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

    @Parameters(paramLabel = "ID", description = "Which replicas. Default: all.")
    List<Integer> ids = new ArrayList<>();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        Map<Integer, ProcessHandle> running = new TreeMap<>();
        for (LocalReplica replica : invocation.options().clusterDirectory().replicasEver(ids)) {
            replica.process().ifPresent(process -> running.put(replica.id(), process));
        }
        for (ProcessHandle killed : Exits.stop(running.values())) {
            invocation.note(
                    "Process " + killed.pid() + " did not stop in " + Exits.GRACE.toSeconds() + " s, and was killed.");
        }
        invocation.result(
                Json.ok().with("stopped", running.keySet()),
                running.isEmpty() ? "No replica was running." : "Replicas " + running.keySet() + " have stopped.");
    }
}
