package io.quorate.runtime;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.chain.Equivocation;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.message.Standing;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The replicas' status reports, put together.
 *
 * @param inView how many members say that they vote in this view
 */
record Overview(View members, int inView, long regency, List<ReplicaStatus> replicas) implements ClusterStatus {
    /** The function says why a replica gave no report. */
    static Overview of(
            View view, Map<Integer, StatusReport> reports, IntFunction<String> silence, List<Equivocation> evidence) {
        List<StatusReport> current = view.ids().stream()
                .map(reports::get)
                .filter(report -> report != null && report.view() == view.number())
                .sorted(Comparator.comparingLong(StatusReport::regency).reversed())
                .toList();
        // A quorum installs each regency, so passing over as many reports as may be lies still finds the newest.
        int doubted = view.quorum().reachedBy(current.size()) ? view.quorum().liars() : 0;
        long regency = current.isEmpty() ? 0 : current.get(doubted).regency();
        List<ReplicaStatus> rows = new ArrayList<>();
        for (Member member : view.everyone()) {
            StatusReport report = reports.get(member.id());
            rows.add(
                    report == null
                            ? Row.down(view, member, silence.apply(member.id()), evidence)
                            : Row.of(view, member, report, evidence));
        }
        long voting = current.stream()
                .filter(report -> report.standing() == Standing.VOTING)
                .count();
        return new Overview(view, (int) voting, regency, List.copyOf(rows));
    }

    @Override
    public long view() {
        return members.number();
    }

    @Override
    public int f() {
        return members.f();
    }

    @Override
    public int quorum() {
        return members.quorum().size();
    }

    @Override
    public int leader() {
        return members.leader(regency);
    }

    @Override
    public int serviceVersion() {
        return members.serviceVersion();
    }
}
