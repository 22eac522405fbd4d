package io.quorate.benchmarks.attacks;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.benchmarks.attacks.AttackOutcome.Rates;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class AttackOutcomeTest {
    private static final Rates UNHARMED = rates(100, 100, 100);

    @Test
    void theShareIsOfTheBetterUndisturbedRate() {
        assertThat(rates(50, 60, 100).kept()).isEqualTo(0.6);
        assertThat(rates(100, 60, 50).kept()).isEqualTo(0.6);
    }

    @Test
    void seventyPercentPassesAndLessDoesNot() {
        assertThat(withRates(rates(100, 70, 100))).isEmpty();
        assertThat(withRates(rates(100, 69, 100))).containsExactly("The correct clients kept less than 70%.");
    }

    @Test
    void aClusterThatServedNothingUndisturbedDoesNotPass() {
        assertThat(withRates(rates(0, 0, 0))).isNotEmpty();
        assertThat(withRates(rates(0, 5, 0))).isNotEmpty();
    }

    @Test
    void onlyACorrectLeaderThatIsDeposedTwiceIsAMiss() {
        assertThat(misses(FaultyReplicaRole.FOLLOWER, UNHARMED, Map.of(0, 1, 1, 2, 3, 2), null, 0))
                .containsExactly("Correct replica 1 was deposed 2 times.");
    }

    @Test
    void aCensorMustBeReplacedWithinFiveSeconds() {
        assertThat(misses(FaultyReplicaRole.LEADER, UNHARMED, Map.of(0, 1), 5.0, 0))
                .isEmpty();
        assertThat(misses(FaultyReplicaRole.LEADER, UNHARMED, Map.of(0, 1), 5.1, 0))
                .hasSize(1);
        assertThat(misses(FaultyReplicaRole.LEADER, UNHARMED, Map.of(), null, 0))
                .hasSize(1);
    }

    @Test
    void oneFailedCallIsAMiss() {
        assertThat(misses(FaultyReplicaRole.NONE, UNHARMED, Map.of(), null, 1)).hasSize(1);
    }

    private static Rates rates(double before, double during, double after) {
        return new Rates(before, during, after, List.of());
    }

    private static List<String> withRates(Rates rates) {
        return misses(FaultyReplicaRole.NONE, rates, Map.of(), null, 0);
    }

    private static List<String> misses(
            FaultyReplicaRole faulty,
            Rates rates,
            Map<Integer, Integer> depositions,
            @Nullable Double censorSeconds,
            long failedCalls) {
        AttackOutcome.Effort effort = new AttackOutcome.Effort(0, 0, "");
        return new AttackOutcome("case", 1, faulty, rates, depositions, censorSeconds, failedCalls, "", effort, true)
                .misses();
    }
}
