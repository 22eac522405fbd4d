package io.quorate.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.chain.Fixture;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlannerTest {
    /** Members on a line, at these one-way distances from its start. */
    private static Forecast line(FaultModel model, Integer f, boolean tentative, int... places) {
        View view = new Fixture(model, places.length).view.withF(f);
        return new Forecast(view, (from, to) -> 2 * Math.abs(places[from] - places[to]), tentative);
    }

    private static Forecast even(FaultModel model, int n, boolean tentative) {
        return new Forecast(new Fixture(model, n).view, (from, to) -> 20, tentative);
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
        Forecast forecast = line(FaultModel.BYZANTINE, null, true, 0, 100, 101, 103, 200);
        Planner.Plan plan = Planner.best(forecast, 0);
        assertThat(plan.heavy()).hasSize(2).isSubsetOf(1, 2, 3);
        assertThat(plan.leader()).isIn(1, 2, 3);
        assertThat(Forecast.median(forecast.commandMillis(plan.leader(), plan.heavy())))
                .isLessThan(12);
    }

    @Test
    void aFarMemberThatClaimsToBeNearEveryoneGainsNothing() {
        int[] places = {0, 100, 101, 103, 400};
        View view = new Fixture(FaultModel.BYZANTINE, places.length).view;
        Forecast lied = new Forecast(view, (from, to) -> from == 4 ? 0 : 2 * Math.abs(places[from] - places[to]), true);

        assertThat(Planner.best(lied, 0)).isEqualTo(Planner.best(line(FaultModel.BYZANTINE, null, true, places), 0));
    }

    @Test
    void aSmallGainChangesNothing() {
        Planner.Plan plan = Planner.best(line(FaultModel.BYZANTINE, null, false, 0, 0, 0, 1, 0), 3);
        assertThat(plan.leader()).isEqualTo(3);
        assertThat(plan.heavy()).isEmpty();
    }

    @Test
    void theCrashModelGetsALeaderAndNoWeights() {
        Planner.Plan plan = Planner.best(line(FaultModel.CRASH, 1, false, 0, 100, 101, 102, 200), 0);
        assertThat(plan.leader()).isIn(1, 2, 3);
        assertThat(plan.heavy()).isEmpty();
    }

    @Test
    void aGroupTooLargeToTryEveryChoiceStillFindsItsCentre() {
        int[] places = IntStream.range(0, 24)
                .map(id -> id % 2 == 0 ? id * 100 : 1150 + id / 8)
                .toArray();
        Planner.Plan plan = Planner.best(line(FaultModel.BYZANTINE, 4, true, places), 0);
        assertThat(plan.heavy()).hasSize(8).allMatch(id -> id % 2 == 1);
        assertThat(plan.leader()).isOdd();
    }
}
