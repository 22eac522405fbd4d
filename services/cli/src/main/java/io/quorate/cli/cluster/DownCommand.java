package io.quorate.cli.cluster;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import io.quorate.fleet.local.LocalReplica;
import io.quorate.fleet.local.ProcessStopper;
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
public final class DownCommand implements CommandAction {

    @Parameters(paramLabel = "ID", description = "Which replicas. Default: all.")
    public List<Integer> ids = new ArrayList<>();

    @Override
    public void run(Invocation invocation) throws IOException, InterruptedException {
        Map<Integer, ProcessHandle> running = new TreeMap<>();
        for (LocalReplica replica : invocation.options().clusterDirectory().replicasEver(ids)) {
            replica.process().ifPresent(process -> running.put(replica.id(), process));
        }
        for (ProcessHandle killed : ProcessStopper.stop(running.values())) {
            invocation.note("Process " + killed.pid() + " did not stop in " + ProcessStopper.GRACE.toSeconds()
                    + " s, and was killed.");
        }
        invocation.result(
                JsonObject.ok().with("stopped", running.keySet()),
                running.isEmpty() ? "No replica was running." : "Replicas " + running.keySet() + " have stopped.");
    }
}
