package io.quorate.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class QuorumTest {
    private static final int EXHAUSTIVE_N = 11;

    private static List<Integer> ids(int set) {
        return IntStream.range(0, Integer.SIZE)
                .filter(id -> (set >> id & 1) == 1)
                .boxed()
                .toList();
    }

    private static List<Integer> range(int from, int until) {
        return IntStream.range(from, until).boxed().toList();
    }

    @Test
    void twoQuorumsShareATruthfulReplicaAndOneSurvivesTheFaults() {
        for (FaultModel model : FaultModel.values()) {
            for (int n = 1; n <= View.MAX_MEMBERS; n++) {
                for (int f = 0; f <= Quorum.mostFaults(model, n); f++) {
                    Quorum quorum = new Quorum(model, n, f, List.of());
                    assertThat(2 * quorum.fewest() - n)
                            .as("%s", quorum)
                            .isGreaterThan(model == FaultModel.BYZANTINE ? f : 0);
                    assertThat(quorum.fewest()).as("%s", quorum).isLessThanOrEqualTo(n - f);
                    assertThat(quorum.reachedBy(range(0, quorum.fewest()))).isTrue();
                    assertThat(quorum.reachedBy(range(1, quorum.fewest()))).isFalse();
                }
            }
        }
    }

    @Test
    void soDoWeightedOnesForEverySmallGroupAndAssignment() {
        int assignments = 0;
        for (int n = 4; n <= EXHAUSTIVE_N; n++) {
            for (int heavy = 1; heavy < 1 << n; heavy++) {
                int f = Integer.bitCount(heavy) / 2;
                if (Integer.bitCount(heavy) == 2 * f && 3 * f < n) {
                    assertThat(flawOf(new Quorum(FaultModel.BYZANTINE, n, f, ids(heavy))))
                            .as("%d of %d", heavy, n)
                            .isEmpty();
                    assignments++;
                }
            }
        }
        assertThat(assignments).isEqualTo(216 + 771 + 672); // For f = 1, 2 and 3.
    }

    /** Tries every set of members, as bits. */
    private static String flawOf(Quorum quorum) {
        int everyone = (1 << quorum.n()) - 1;
        List<List<Integer>> sets = SETS.subList(0, everyone + 1);
        boolean[] reached = new boolean[everyone + 1];
        for (int set = 0; set <= everyone; set++) {
            reached[set] = quorum.reachedBy(sets.get(set));
        }
        int[] faults = IntStream.rangeClosed(0, everyone)
                .filter(set -> Integer.bitCount(set) == quorum.f())
                .toArray();
        int fewest = quorum.n();
        for (int set = 0; set <= everyone; set++) {
            // Whether some quorum shares none but faulty members with this set.
            boolean avoidable = false;
            for (int faulty : faults) {
                avoidable |= reached[(everyone & ~set) | faulty];
            }
            boolean meets = quorum.meetsEveryQuorum(sets.get(set));
            if ((avoidable && meets) || (reached[set] && !meets)) {
                return sets.get(set) + " can be passed by";
            }
            if (Integer.bitCount(set) >= quorum.n() - quorum.f() && !reached[set]) {
                return sets.get(set) + " survives, and is no quorum";
            }
            fewest = reached[set] ? Math.min(fewest, Integer.bitCount(set)) : fewest;
        }
        return fewest == quorum.fewest() ? "" : "the smallest quorum has " + fewest;
    }

    private static final List<List<Integer>> SETS =
            IntStream.range(0, 1 << EXHAUSTIVE_N).mapToObj(QuorumTest::ids).toList();

    @Test
    void theWeightsLeaveNoMarginToRoundingInAnyGroup() {
        for (int n = 4; n <= View.MAX_MEMBERS; n++) {
            for (int f = 1; 3 * f < n; f++) {
                Quorum quorum = new Quorum(FaultModel.BYZANTINE, n, f, range(0, 2 * f));
                assertThat(List.of(
                                quorum.reachedBy(range(0, 2 * f + 1)),
                                quorum.reachedBy(range(0, 2 * f)),
                                quorum.reachedBy(range(f, n)),
                                quorum.reachedBy(range(f, n - 1))))
                        .as("%s", quorum)
                        .containsExactly(true, false, true, false);
            }
        }
    }

    @Test
    void fiveByzantineReplicasNeedFour() {
        assertThat(new Quorum(FaultModel.BYZANTINE, 5, 1, List.of()).fewest()).isEqualTo(4);
        assertThat(new Quorum(FaultModel.CRASH, 5, 2, List.of()).fewest()).isEqualTo(3);
    }

    @Test
    void aHeavyReplicaVouchesForNoMoreThanAnother() {
        Quorum quorum = new Quorum(FaultModel.BYZANTINE, 9, 1, List.of(0, 1));
        assertThat(quorum.vouchedBy(1)).isFalse();
        assertThat(quorum.vouchedBy(2)).isTrue();
    }
}
