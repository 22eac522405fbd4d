package io.quorate.execution.replies;

import static io.quorate.execution.replies.QuorumFreshness.WINDOW_MILLIS;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.host.ReplicaClock;
import io.quorate.membership.View;
import io.quorate.protocol.vote.ClusterFixture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class QuorumFreshnessTest implements ReplicaClock {
    private final View view = new ClusterFixture(FaultModel.BYZANTINE, 4).view;
    private final QuorumFreshness contact = new QuorumFreshness(this);
    private long now = -50_000;

    @Override
    public long wallMillis() {
        return 0;
    }

    @Override
    public long monotonicMillis() {
        return now;
    }

    @BeforeEach
    void executeFiveInstances() {
        contact.onExecuted(view, 5);
    }

    private void answer(long askedMillis, long reached, int... members) {
        for (int member : members) {
            contact.onAnswer(requireNonNull(view.member(member)), askedMillis, reached);
        }
    }

    @Test
    void aConfirmationCountsFromThePingAndNotFromItsAnswer() {
        long asked = now;
        now += WINDOW_MILLIS - 1;
        answer(asked, 5, 0, 1);
        assertThat(contact.isConfirmed()).isFalse();
        answer(asked, 5, 2);
        assertThat(contact.isConfirmed()).isTrue();
        now++;
        assertThat(contact.isConfirmed()).isFalse();
    }

    @Test
    void aLiarThatHidesADecisionDoesNotConfirmAReplicaThatLags() {
        answer(now, 5, 0);
        answer(now, 0, 1);
        answer(now, 6, 2, 3);
        assertThat(contact.isConfirmed()).isFalse();
        contact.onExecuted(view, 6);
        assertThat(contact.isConfirmed()).isTrue();
    }

    @Test
    void aReplicaThatAlwaysLagsALittleStaysConfirmedWhateverALiarClaims() {
        for (long instance = 6; instance < 100; instance++) {
            now += 1000;
            answer(now, instance, 0, 2, 3);
            answer(now, Long.MAX_VALUE, 1);
            contact.onExecuted(view, instance - 3);
            assertThat(contact.isConfirmed()).isEqualTo(instance >= 9);
        }
    }
}
