package io.quorate.cli.cluster;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A cluster's status as {@code quorate status} prints it, both as JSON and as a table. */
record StatusTable(JsonObject json, String text) {
    private static final double MEBIBYTE = 1 << 20;

    static StatusTable of(ClusterStatus status) {
        List<JsonObject> rows = new ArrayList<>();
        StringBuilder table = new StringBuilder("view " + status.view() + ", f " + status.f() + ", regency "
                + status.regency() + ", leader " + status.leader()
                + (status.heavy().isEmpty() ? "" : ", heavy " + status.heavy())
                + (status.serviceVersion() == 1 ? "" : ", service version " + status.serviceVersion()));
        table.append(row("replica", "state", "decided", "executed", "checkpoint", "address", ""));
        for (ReplicaStatus replica : status.replicas()) {
            String state = replica.state().name().toLowerCase(Locale.ROOT);
            rows.add(new JsonObject()
                    .with("id", replica.id())
                    .with("state", state)
                    .with("hasVote", replica.hasVote())
                    .with("address", ReplicaEndpoint.of(replica).toString())
                    .with("service", replica.service())
                    .with("serviceVersion", replica.serviceVersion())
                    .with("decided", replica.decided())
                    .with("executed", replica.executed())
                    .with("checkpoint", replica.checkpoint())
                    .with("roundTripMillis", RoundTripTable.row(status, replica.id()))
                    .with("memoryUsedBytes", replica.memoryUsed())
                    .with("memoryBudgetBytes", replica.memoryBudget())
                    .with("heapBytes", replica.heap())
                    .with("timeAheadOfDateMillis", replica.timeAheadOfDate().toMillis())
                    .with("warnings", replica.warnings())
                    .with("note", replica.note())
                    .with("evidence", replica.evidence()));
            boolean down = replica.state() == ReplicaStatus.State.DOWN;
            table.append(row(
                    replica.id(),
                    state,
                    down ? "-" : replica.decided(),
                    down ? "-" : replica.executed(),
                    down ? "-" : replica.checkpoint(),
                    ReplicaEndpoint.of(replica),
                    (replica.hasVote() ? "" : "(no vote yet) ") + TerminalText.oneLine(replica.note())));
        }
        table.append(memory(status)).append(RoundTripTable.text(status)).append(warnings(status));
        for (ReplicaStatus replica : status.replicas()) {
            if (!replica.evidence().isEmpty()) {
                table.append("\nReplica " + replica.id() + " is faulty, or runs twice: " + replica.evidence() + ".");
            }
        }
        boolean hasQuorum = status.isQuorum(status.replicas().stream()
                .filter(replica -> replica.state() == ReplicaStatus.State.VOTING)
                .map(ReplicaStatus::id)
                .toList());
        if (!hasQuorum) {
            table.append("\nThere is no quorum: it takes " + status.quorum() + " voting replicas"
                    + (status.heavy().isEmpty() ? "" : " with all the heavy ones, and otherwise more")
                    + ". Calls will fail.");
        }
        return new StatusTable(
                new JsonObject()
                        .with("view", status.view())
                        .with("f", status.f())
                        .with("regency", status.regency())
                        .with("leader", status.leader())
                        .with("serviceVersion", status.serviceVersion())
                        .with("hasQuorum", hasQuorum)
                        .with("heavy", status.heavy())
                        .with("replicas", rows),
                table.toString());
    }

    /**
     * Describes the memory use of the median replica, so that one faulty or lagging replica does not decide the figure.
     */
    private static String memory(ClusterStatus status) {
        List<ReplicaStatus> known = status.replicas().stream()
                .filter(replica -> replica.memoryBudget() > 0)
                .sorted(Comparator.comparingLong(ReplicaStatus::memoryUsed)
                        .thenComparingLong(ReplicaStatus::memoryBudget))
                .toList();
        if (known.isEmpty()) {
            return "";
        }
        ReplicaStatus middle = known.get(known.size() / 2);
        return String.format(
                Locale.ROOT,
                "%nmemory: the service uses %.1f MiB of its budget of %.1f MiB",
                middle.memoryUsed() / MEBIBYTE,
                middle.memoryBudget() / MEBIBYTE);
    }

    /** Lists each distinct warning once, with the replicas that report it. */
    private static String warnings(ClusterStatus status) {
        Map<String, List<String>> givers = new LinkedHashMap<>();
        for (ReplicaStatus replica : status.replicas()) {
            for (String warning : replica.warnings()) {
                givers.computeIfAbsent(warning, first -> new ArrayList<>()).add(Integer.toString(replica.id()));
            }
        }
        StringBuilder text = new StringBuilder();
        givers.forEach((warning, ids) -> text.append("\nWarning from replica" + (ids.size() == 1 ? " " : "s ")
                + String.join(", ", ids) + ": " + TerminalText.oneLine(warning)));
        return text.toString();
    }

    private static String row(Object... cells) {
        return String.format(Locale.ROOT, "%n%-8s %-11s %12s %12s %12s  %-21s %s", cells)
                .stripTrailing();
    }
}
