package io.quorate.runtime.client;

import static java.util.Objects.requireNonNull;

import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.protocol.vote.Equivocation;
import io.quorate.runtime.support.ReplicaStatusRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Implements {@link ClusterStatus} by combining the reports of the individual replicas. A replica that gave no report
 * is shown as down.
 *
 * @param inView the ids of the members that report that they vote in this view
 */
public record ClusterStatusReport(
        View members,
        List<Integer> inView,
        long regency,
        List<ReplicaStatus> replicas,
        Map<Integer, StatusReport> reports)
        implements ClusterStatus {
    /** Combines the reports. {@code silence} gives the reason why a replica has not reported. */
    public static ClusterStatusReport of(
            View view, Map<Integer, StatusReport> reports, IntFunction<String> silence, List<Equivocation> evidence) {
        Map<Integer, StatusReport> ofView = new TreeMap<>(reports);
        ofView.keySet().retainAll(view.ids());
        ofView.values().removeIf(report -> report.view() != view.number());
        List<StatusReport> current = ofView.values().stream()
                .sorted(Comparator.comparingLong(StatusReport::regency).reversed())
                .toList();
        // A quorum has installed the newest regency. So ignoring as many of the highest reports as there may be liars
        // still finds it, and no liar can invent one.
        int doubted = view.quorum().reachedBy(ofView.keySet()) ? view.quorum().liars() : 0;
        long regency = current.isEmpty() ? 0 : current.get(doubted).regency();
        List<ReplicaStatus> rows = new ArrayList<>();
        for (Member member : view.everyone()) {
            StatusReport report = reports.get(member.id());
            rows.add(
                    report == null
                            ? ReplicaStatusRow.down(view, member, silence.apply(member.id()), evidence)
                            : ReplicaStatusRow.of(view, member, report, evidence));
        }
        ofView.values().removeIf(report -> report.standing() != ParticipationState.VOTING);
        return new ClusterStatusReport(
                view, List.copyOf(ofView.keySet()), regency, List.copyOf(rows), Map.copyOf(reports));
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
        return members.quorum().fewest();
    }

    @Override
    public boolean isQuorum(Collection<Integer> ids) {
        return members.quorum()
                .reachedBy(members.ids().stream().filter(ids::contains).toList());
    }

    @Override
    public List<Integer> heavy() {
        return members.heavy();
    }

    @Override
    public Optional<Duration> roundTrip(int from, int to) {
        StatusReport report = members.listed(from) == null || members.member(to) == null ? null : reports.get(from);
        if (report == null) {
            return Optional.empty();
        }
        return from == to
                ? Optional.of(Duration.ZERO)
                : report.roundTrips().stream()
                        .filter(trip -> trip.peer() == to)
                        .findFirst()
                        .map(trip -> Duration.ofMillis(trip.millis()));
    }

    /** Whether enough members send tentative replies for them to be of use. */
    public boolean repliesTentatively() {
        return isQuorum(inView.stream()
                .filter(id -> requireNonNull(reports.get(id)).tentative())
                .toList());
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
