package io.quorate.cli.cluster;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.cli.io.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** The round trips that {@code status} shows: a row for each replica that measures, a column for each member. */
final class RoundTripTable {
    private RoundTripTable() {}

    static JsonObject row(ClusterStatus status, int from) {
        JsonObject row = new JsonObject();
        for (int to : members(status)) {
            status.roundTrip(from, to).ifPresent(trip -> row.with(String.valueOf(to), trip.toMillis()));
        }
        return row;
    }

    /** Returns the table, or an empty string if there are fewer than two replicas. */
    static String text(ClusterStatus status) {
        if (status.replicas().size() < 2) {
            return "";
        }
        StringBuilder table = new StringBuilder("\n\nround trips in ms\nfrom\\to  ");
        members(status).forEach(to -> table.append(cell(to)));
        for (ReplicaStatus from : status.replicas()) {
            table.append(String.format(Locale.ROOT, "\n%-9d", from.id()));
            for (int to : members(status)) {
                table.append(cell(status.roundTrip(from.id(), to)
                        .<Object>map(Duration::toMillis)
                        .orElse("-")));
            }
        }
        return table.toString();
    }

    private static String cell(Object content) {
        return String.format(Locale.ROOT, " %5s", content);
    }

    private static List<Integer> members(ClusterStatus status) {
        return status.replicas().stream()
                .filter(ReplicaStatus::hasVote)
                .map(ReplicaStatus::id)
                .toList();
    }
}
