package io.quorate.runtime;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.chain.Equivocation;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The replicas' status reports, put together. */
record Overview(long view, int f, int quorum, long regency, int leader, List<ReplicaStatus> replicas)
        implements ClusterStatus {
    /** The function says why a replica gave no report. */
    static Overview of(
            View view,
            Map<Integer, ReplyMessage.StatusReport> reports,
            IntFunction<String> silence,
            List<Equivocation> evidence) {
        List<Long> regencies = reports.values().stream()
                .filter(report -> report.view() == view.number())
                .map(ReplyMessage.StatusReport::regency)
                .sorted(Comparator.reverseOrder())
                .toList();
        // A quorum installs each regency, so passing over as many reports as may be lies still finds the newest.
        int doubted = view.quorum().reachedBy(regencies.size()) ? view.quorum().liars() : 0;
        long regency = regencies.isEmpty() ? 0 : regencies.get(doubted);
        List<ReplicaStatus> rows = new ArrayList<>();
        for (int id : view.ids()) {
            ReplyMessage.StatusReport report = reports.get(id);
            rows.add(report == null ? Row.down(id, silence.apply(id), evidence) : Row.of(id, report, evidence));
        }
        return new Overview(
                view.number(), view.f(), view.quorum().size(), regency, view.leader(regency), List.copyOf(rows));
    }
}
