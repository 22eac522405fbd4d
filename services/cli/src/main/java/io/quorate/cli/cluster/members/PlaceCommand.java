package io.quorate.cli.cluster.members;

import io.quorate.Administrator;
import io.quorate.ClusterStatus;
import io.quorate.Placement;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code quorate member place}: picks the leader and weights that the measured round trips predict to be fastest, and
 * applies them.
 */
@Command(
        name = "place",
        description = "Predict the best leader and weights from the replicas' round trips, and apply them.",
        footer = "%nExample:%n  quorate member place --dry-run")
final class PlaceCommand implements CommandAction {
    @Option(names = "--dry-run", description = "Only predict.")
    boolean dryRun;

    @Override
    public void run(Invocation invocation) throws IOException {
        try (Administrator administrator = invocation.administer()) {
            Placement best = administrator.bestPlacement();
            ClusterStatus before = administrator.status();
            boolean differs = best.leader() != before.leader() || !best.heavy().equals(before.heavy());
            if (differs && !dryRun) {
                administrator.place(best.leader(), Set.copyOf(best.heavy()));
                invocation.refreshClient();
            }
            JsonObject json = JsonObject.ok()
                    .with("changed", differs && !dryRun)
                    .with("leader", best.leader())
                    .with("heavy", best.heavy())
                    .with("predictedMillis", best.commandLatency().toMillis())
                    .with("predictedReadMillis", best.queryLatency().toMillis());
            best.presentCommandLatency().ifPresent(present -> json.with("formerMillis", present.toMillis()));
            invocation.result(json, describe(best, differs));
        }
    }

    private String describe(Placement best, boolean differs) {
        String former = best.presentCommandLatency()
                .filter(present -> differs)
                .map(present -> " instead of " + present.toMillis())
                .orElse("");
        return "Leader " + best.leader() + ", with "
                + (best.heavy().isEmpty() ? "equal votes" : "the heavy members " + best.heavy())
                + ": the network takes " + best.commandLatency().toMillis() + " ms for a command" + former + ", and "
                + best.queryLatency().toMillis() + " ms for a read, at the median site.\n"
                + (!differs ? "That is how it stands." : dryRun ? "Nothing was changed." : "That is now in force.");
    }
}
