package io.quorate.jdbc.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class MasterSelectorTest {
    private final List<Integer> members = new ArrayList<>(List.of(3, 5, 8));
    private long nanos = -7;
    private final MasterSelector masters = new MasterSelector(() -> members, () -> nanos);

    @Test
    void anAvoidedMasterIsTriedAgainAfterAnAbsenceThatDoubles() {
        masters.avoid(3, "test");
        assertThat(masters.ranked()).containsExactly(5, 8, 3);
        pass(1);
        assertThat(masters.choose().replica()).isEqualTo(3);
        masters.avoid(3, "test");
        pass(1);
        assertThat(masters.choose().replica()).isEqualTo(5);
        pass(1);
        assertThat(masters.choose().replica()).isEqualTo(3);
    }

    @Test
    void whenAllAreAvoidedTheyTakeTurns() {
        List<Integer> tried = new ArrayList<>();
        for (int i = 0; i < 7; i++) {
            tried.add(masters.choose().replica());
            masters.avoid(tried.get(i), "test");
            nanos++;
        }
        assertThat(tried).containsExactly(3, 5, 8, 3, 5, 8, 3);
    }

    @Test
    void losingToAWinnerOnTheSameMasterIsNotHeldAgainstIt() {
        MasterSelector.Choice all = masters.choose();
        masters.onConfirmed(all);
        for (int i = 0; i < 50; i++) {
            masters.onDoubt(all);
        }
        assertThat(masters.choose().replica()).isEqualTo(3);
    }

    @Test
    void conflictsWithoutAWinnerAre() {
        for (int i = 0; i < MasterSelector.STRIKES; i++) {
            assertThat(masters.choose().replica()).isEqualTo(3);
            masters.onDoubt(masters.choose());
        }
        assertThat(masters.choose().replica()).isEqualTo(5);
    }

    @Test
    void theChoiceFollowsTheMembers() {
        MasterSelector.Choice gone = masters.choose();
        members.set(0, 9);
        Collections.sort(members);
        masters.onConfirmed(gone);
        assertThat(masters.ranked()).containsExactly(5, 8, 9);
    }

    private void pass(int absences) {
        nanos += absences * MasterSelector.FIRST_AVOIDANCE.toNanos();
    }
}
