package io.quorate.execution.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotRateLimitTest {
    private static final long STATE_BYTES = 40_000_000;

    private final SnapshotRateLimit rests = new SnapshotRateLimit();
    private long now = 1_000_000_000;

    private boolean ask(String identity, long stateBytes) {
        boolean granted = !rests.isCoolingDown(identity, now);
        if (granted) {
            rests.startCooldown(Set.of(identity), stateBytes, now);
        }
        return granted;
    }

    /** Each identity asks every 10 ms for a minute, in this order. Returns those that were granted. */
    private List<String> askForAMinute(List<String> identities, long stateBytes) {
        List<String> granted = new ArrayList<>();
        for (long end = now + 60_000; now < end; now += 10) {
            identities.stream().filter(identity -> ask(identity, stateBytes)).forEach(granted::add);
        }
        return granted;
    }

    @Test
    void aBackupMayFollowAnAuditAtOnce() {
        assertThat(List.of(ask("ada", STATE_BYTES), ask("ada", STATE_BYTES), ask("ada", STATE_BYTES)))
                .containsExactly(true, true, false);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 50})
    void anyNumberOfIdentitiesGetNoMoreThanTheClustersRate(int count) {
        List<String> identities =
                IntStream.range(0, count).mapToObj(i -> "eve" + i).toList();
        assertThat(askForAMinute(identities, STATE_BYTES)).hasSizeBetween(4, 16);
    }

    @Test
    void identitiesThatNeverStopAskingComeToTakeHalfOfTheTurnsAtMost() {
        List<String> identities = List.of("eve", "mal", "sid");
        askForAMinute(identities, STATE_BYTES / 10);
        assertThat(askForAMinute(identities, STATE_BYTES / 10)).hasSizeBetween(30, 75);
    }

    @Test
    void anEmptyStateIsNotFree() {
        assertThat(askForAMinute(List.of("eve"), 0)).hasSizeLessThan(65);
    }

    @Test
    void identitiesThatAlwaysAskFirstLeaveATurnForAnother() {
        askForAMinute(List.of("eve", "mal", "sid"), STATE_BYTES);
        assertThat(askForAMinute(List.of("eve", "mal", "sid", "ada"), STATE_BYTES))
                .contains("ada");
    }
}
