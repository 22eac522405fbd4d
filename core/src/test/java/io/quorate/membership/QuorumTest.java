package io.quorate.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import org.junit.jupiter.api.Test;

class QuorumTest {
    @Test
    void twoQuorumsShareATruthfulReplicaAndOneSurvivesTheFaults() {
        for (FaultModel model : FaultModel.values()) {
            for (int n = 1; n <= View.MAX_MEMBERS; n++) {
                for (int f = 0; f <= Quorum.mostFaults(model, n); f++) {
                    Quorum quorum = new Quorum(model, n, f);
                    assertThat(2 * quorum.size() - n)
                            .as("%s", quorum)
                            .isGreaterThan(model == FaultModel.BYZANTINE ? f : 0);
                    assertThat(quorum.size()).as("%s", quorum).isLessThanOrEqualTo(n - f);
                }
            }
        }
    }

    @Test
    void fiveByzantineReplicasNeedFour() {
        assertThat(new Quorum(FaultModel.BYZANTINE, 5, 1).size()).isEqualTo(4);
        assertThat(new Quorum(FaultModel.CRASH, 5, 2).size()).isEqualTo(3);
    }
}
