package io.quorate.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.membership.Member;
import io.quorate.membership.View;
import io.quorate.message.ParticipationState;
import io.quorate.message.ReplyMessage.StatusReport;
import io.quorate.node.NodeGauges;
import io.quorate.ordering.OrderingStatus;
import io.quorate.ordering.OrderingStatus.PeerReport;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatusSampleTest {
    private static final View VIEW = View.first(
            FaultModel.BYZANTINE,
            IntStream.range(0, 4)
                    .mapToObj(id -> new Member(id, "<b>" + id, 1, Digest.ZERO, new byte[32]))
                    .toList());

    private final ReadinessCheck readiness = new ReadinessCheck();

    /** Replica 0, with the decisions that its peers claim; a negative one is not heard. */
    private static StatusSample picture(ParticipationState standing, long executed, String note, long... peers) {
        List<PeerReport> sightings = IntStream.range(0, peers.length)
                .mapToObj(i ->
                        new PeerReport(i + 1, peers[i] < 0 ? null : ParticipationState.VOTING, Math.max(0, peers[i])))
                .toList();
        StatusReport status =
                new StatusReport(0, standing, 0, 0, executed, executed, 0, 1, note, List.of(), false, List.of());
        return new StatusSample(0, VIEW, status, new NodeGauges(new OrderingStatus(sightings, 0, 0, 0), 0, 0, 0, 0));
    }

    private String objection(long nowMillis, long executed, long... peers) {
        readiness.onSample(picture(ParticipationState.VOTING, executed, "", peers), nowMillis);
        return readiness.objection(nowMillis);
    }

    @Test
    void aReplicaIsReadyOnlyWithAVoteAndAQuorum() {
        assertThat(readiness.objection(0)).isNotEmpty();
        readiness.onSample(picture(ParticipationState.LEARNING, 5, "", 5, 5, 5), 0);
        assertThat(readiness.objection(0)).isEqualTo("it has no vote yet: it is learning");
        readiness.onSample(picture(ParticipationState.LEARNING, 5, "it fetches a state", 5, 5, 5), 0);
        assertThat(readiness.objection(0)).isEqualTo("it has no vote yet: it fetches a state");
        assertThat(objection(0, 5, 5, -1, -1)).contains("quorum");
        assertThat(objection(0, 5, 5, 5, 5)).isEmpty();
        assertThat(objection(0, 5, 5, 5, -1)).isEmpty();
        assertThat(readiness.objection(5000)).contains("does not answer");
    }

    @Test
    void afterItsStartItWaitsForALinkWithEveryMemberButNotForEver() {
        assertThat(objection(0, 5, 5, -1, -1)).contains("quorum");
        assertThat(objection(60_000, 5, 5, 5, -1)).contains("link with [3]");
        assertThat(objection(64_900, 5, 5, 5, -1)).contains("link with [3]");
        assertThat(objection(65_000, 5, 5, 5, -1)).isEmpty();
    }

    @Test
    void itMustCatchUpOnceAndMayThenTrailByAMoment() {
        assertThat(objection(0, 10, 100, 100, 100)).contains("90 instances behind");
        assertThat(objection(500, 100, 110, 110, 110)).isEmpty();
        assertThat(objection(2000, 190, 200, 200, 200)).isEmpty();
        assertThat(objection(4000, 190, 300, 300, 300)).contains("behind");
    }

    @Test
    void oneLiarCannotMakeItSeemToLag() {
        assertThat(objection(0, 10, 10, 10, Long.MAX_VALUE)).isEmpty();
        assertThat(picture(ParticipationState.VOTING, 10, "", 10, 12, Long.MAX_VALUE)
                        .lag())
                .isEqualTo(2);
    }

    @Test
    void textStaysTextOnThePage() {
        String page =
                StatusPage.of("c", picture(ParticipationState.VOTING, 1, "<script>&", 1, 1, -1), "<img>", List.of());
        assertThat(page)
                .contains("&lt;script&gt;&amp;", "&lt;img&gt;", "&lt;b&gt;3", "not heard")
                .doesNotContain("<script", "<img", "<b>");
    }

    @Test
    void ratesCoverFiveMinutesAndNoMore() {
        ThroughputHistory rates = new ThroughputHistory(0);
        for (long millis = 250; millis <= 1_000_000; millis += 250) {
            rates.onTotals(millis, 7 * millis, millis);
        }
        assertThat(rates.points())
                .hasSize(ThroughputHistory.SECONDS + 1)
                .allMatch(point -> point.requests() == 7000 && point.reads() == 1000);
    }
}
