package io.quorate.runtime.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.FaultModel;
import io.quorate.UnavailableException;
import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.message.RoundTrip;
import io.quorate.runtime.client.ClusterStatusReport;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlacementAdviceTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            Stream.of(5, 9, 12, 40)
                    .map(id -> new Member(id, "a.invalid", id, Digest.ZERO, new byte[32]))
                    .toList());

    /** Replicas 9, 12 and 40 are 20 ms apart, and measure 200 ms to the leader, replica 5. */
    private static ClusterStatusReport surveyed(int claimOfLeader, List<Integer> answering) {
        Map<Integer, StatusReport> reports = new TreeMap<>();
        for (int from : answering) {
            List<RoundTrip> trips = VIEW.ids().stream()
                    .map(to -> new RoundTrip(to, from == 5 ? claimOfLeader : to == 5 ? 200 : 20))
                    .toList();
            reports.put(
                    from,
                    new StatusReport(1, ParticipationState.VOTING, 0, 0, 0, 0, 0, 1, "", List.of(), from == 5, trips));
        }
        return ClusterStatusReport.of(VIEW, reports, id -> "gone", List.of());
    }

    @Test
    void aReplicaGainsNothingByClaimingToBeNearerThanItIsMeasured() {
        PlacementAdvice honest = PlacementAdvice.of(surveyed(200, VIEW.ids()));
        assertThat(honest.leader()).isNotEqualTo(5);
        assertThat(honest.commandLatency()).hasMillis(50);
        assertThat(PlacementAdvice.of(surveyed(0, VIEW.ids()))).isEqualTo(honest);
    }

    @Test
    void aPredictionNeedsAllButF() {
        assertThat(PlacementAdvice.of(surveyed(0, List.of(9, 12, 40))).presentCommandLatency())
                .isEmpty();
        assertThatThrownBy(() -> PlacementAdvice.of(surveyed(0, List.of(9, 12))))
                .isInstanceOf(UnavailableException.class);
    }
}
