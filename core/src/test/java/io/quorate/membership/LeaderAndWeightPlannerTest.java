package io.quorate.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.protocol.vote.ClusterFixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LeaderAndWeightPlannerTest {
    /** Members on a line, at these one-way distances from its start. */
    private static LatencyForecast line(FaultModel model, Integer f, boolean tentative, int... places) {
        View view = new ClusterFixture(model, places.length).view.withF(f);
        return new LatencyForecast(view, (from, to) -> 2 * Math.abs(places[from] - places[to]), tentative);
    }

    private static LatencyForecast even(FaultModel model, int n, boolean tentative) {
        return new LatencyForecast(new ClusterFixture(model, n).view, (from, to) -> 20, tentative);
    }

    @Test
    void overEqualLinksItCountsMessageDelays() {
        assertThat(even(FaultModel.BYZANTINE, 4, false).commandMillis(0, List.of()))
                .containsExactly(40, 50, 50, 50);
        assertThat(even(FaultModel.BYZANTINE, 4, true).commandMillis(0, List.of()))
                .containsExactly(30, 40, 40, 40);
        assertThat(even(FaultModel.CRASH, 3, false).commandMillis(0, List.of())).containsExactly(20, 20, 20);
        assertThat(even(FaultModel.BYZANTINE, 4, false).queryMillis(List.of())).containsOnly(20);
    }

    @Test
    void theWeightsGoWhereThreeAreCloseTogether() {
        LatencyForecast forecast = line(FaultModel.BYZANTINE, null, true, 0, 100, 101, 103, 200);
        LeaderAndWeightPlanner.Plan plan = LeaderAndWeightPlanner.best(forecast, 0);
        assertThat(plan.heavy()).hasSize(2).isSubsetOf(1, 2, 3);
        assertThat(plan.leader()).isIn(1, 2, 3);
        assertThat(LatencyForecast.median(forecast.commandMillis(plan.leader(), plan.heavy())))
                .isLessThan(12);
    }

    @Test
    void aFarMemberThatClaimsToBeNearEveryoneGainsNothing() {
        int[] places = {0, 100, 101, 103, 400};
        View view = new ClusterFixture(FaultModel.BYZANTINE, places.length).view;
        LatencyForecast lied =
                new LatencyForecast(view, (from, to) -> from == 4 ? 0 : 2 * Math.abs(places[from] - places[to]), true);

        assertThat(LeaderAndWeightPlanner.best(lied, 0))
                .isEqualTo(LeaderAndWeightPlanner.best(line(FaultModel.BYZANTINE, null, true, places), 0));
    }

    @Test
    void aSmallGainChangesNothing() {
        LeaderAndWeightPlanner.Plan plan =
                LeaderAndWeightPlanner.best(line(FaultModel.BYZANTINE, null, false, 0, 0, 0, 1, 0), 3);
        assertThat(plan.leader()).isEqualTo(3);
        assertThat(plan.heavy()).isEmpty();
    }

    @Test
    void theCrashModelGetsALeaderAndNoWeights() {
        LeaderAndWeightPlanner.Plan plan =
                LeaderAndWeightPlanner.best(line(FaultModel.CRASH, 1, false, 0, 100, 101, 102, 200), 0);
        assertThat(plan.leader()).isIn(1, 2, 3);
        assertThat(plan.heavy()).isEmpty();
    }

    @Test
    void aGroupTooLargeToTryEveryChoiceStillFindsItsCentre() {
        int[] places = IntStream.range(0, 24)
                .map(id -> id % 2 == 0 ? id * 100 : 1150 + id / 8)
                .toArray();
        LeaderAndWeightPlanner.Plan plan = LeaderAndWeightPlanner.best(line(FaultModel.BYZANTINE, 4, true, places), 0);
        assertThat(plan.heavy()).hasSize(8).allMatch(id -> id % 2 == 1);
        assertThat(plan.leader()).isOdd();
    }
}
