package io.quorate.cli.cluster.members;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.util.List;

/**
 * Finishes a command that has changed the members. It warns if f has fallen to 0 or the weights are gone, stores the
 * new view in {@code client/}, and prints that view.
 */
final class ViewChangeReport {
    private ViewChangeReport() {}

    static void report(Invocation invocation, ClusterStatus before, ClusterStatus after, String done)
            throws IOException {
        if (after.f() == 0 && before.f() > 0) {
            invocation.note("Warning: f is now 0, so the cluster tolerates no faulty replica.");
        }
        if (after.heavy().isEmpty() && !before.heavy().isEmpty()) {
            invocation.note("All votes now weigh the same.");
        }
        invocation.refreshClient();
        List<Integer> members = ids(after, true);
        List<Integer> learners = ids(after, false);
        invocation.result(
                JsonObject.ok()
                        .with("view", after.view())
                        .with("f", after.f())
                        .with("leader", after.leader())
                        .with("serviceVersion", after.serviceVersion())
                        .with("members", members)
                        .with("learners", learners)
                        .with("heavy", after.heavy()),
                (done + "\nView " + after.view() + " has the members " + members
                                + (learners.isEmpty() ? "" : ", the learners " + learners)
                                + (after.heavy().isEmpty() ? "" : ", the heavy ones " + after.heavy()) + " and f "
                                + after.f()
                                + ".")
                        .strip());
    }

    private static List<Integer> ids(ClusterStatus status, boolean withVote) {
        return status.replicas().stream()
                .filter(row -> row.hasVote() == withVote)
                .map(ReplicaStatus::id)
                .toList();
    }
}
