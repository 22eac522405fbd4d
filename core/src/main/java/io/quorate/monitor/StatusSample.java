package io.quorate.monitor;

import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.node.NodeGauges;
import io.quorate.ordering.OrderingStatus.PeerReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** An immutable sample of one replica's state, and of what it has heard from its peers. */
record StatusSample(int self, View view, StatusReport status, NodeGauges gauges) {
    static StatusSample starting(int self, View view) {
        StatusReport status = new StatusReport(
                0,
                ParticipationState.STARTING,
                view.number(),
                0,
                0,
                0,
                0,
                0,
                "it is reading its files",
                List.of(),
                false,
                List.of());
        return new StatusSample(self, view, status, NodeGauges.NONE);
    }

    /**
     * The current leader. A replica that is behind may know the newest view but not its regency, and then assumes the
     * view's first leader.
     */
    int leader() {
        return view.leader(status.view() == view.number() ? status.regency() : 0);
    }

    boolean votes() {
        return status.standing() == ParticipationState.VOTING && view.member(self) != null;
    }

    /** Whether this replica and the voting members that it hears from form a quorum. */
    boolean hasQuorum() {
        List<Integer> voting = new ArrayList<>(votes() ? List.of(self) : List.of());
        members().stream()
                .filter(peer -> peer.standing() == ParticipationState.VOTING)
                .forEach(peer -> voting.add(peer.id()));
        return view.quorum().reachedBy(voting);
    }

    /**
     * The last instance that some correct member is known to have decided. The highest claims that could be lies are
     * ignored, so that a faulty replica cannot make this one seem to lag.
     */
    long groupDecided() {
        long vouched = members().stream()
                .map(PeerReport::decided)
                .sorted(Comparator.reverseOrder())
                .skip(view.quorum().liars())
                .findFirst()
                .orElse(0L);
        return Math.max(status.decided(), vouched);
    }

    long lag() {
        return groupDecided() - status.executed();
    }

    List<PeerReport> peers() {
        return gauges.orderingStatus().peers();
    }

    private List<PeerReport> members() {
        return peers().stream().filter(peer -> view.member(peer.id()) != null).toList();
    }
}
