package io.quorate.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The clocks are set a year ahead, and then put right. */
class KvClockJumpTest {
    private static final Duration YEAR = Duration.ofDays(365);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final KvTestStore store = new KvTestStore();
    private final KeyValueClient client = store.client("ann");

    @Test
    void retentionEndsAfterItsRealPeriodAndNoSooner() {
        store.administrator.setRetention(Duration.ofHours(1));
        client.put("k", "first");
        client.put("k", "second");
        store.administrator.setRecentBytes(0);
        store.cluster.jumpClocks(YEAR);
        writeOtherKeys();
        store.cluster.jumpClocks(YEAR.negated());
        store.cluster.restart();
        store.cluster.advance(Duration.ofMinutes(45));
        writeOtherKeys();
        assertThat(client.history("k")).map(Entry::text).containsExactly("second", "first");

        store.cluster.advance(Duration.ofMinutes(30));
        long newest = client.status().revision();
        writeOtherKeys();
        assertThat(client.history("k")).map(Entry::text).containsExactly("second");
        assertThat(client.status().oldestRevision()).isEqualTo(newest - 10);
    }

    @Test
    void anIdempotencyKeyLastsItsRealPeriod() {
        client.once("payment").add("sum", 1);
        store.cluster.jumpClocks(YEAR);
        assertThat(client.once("payment").add("sum", 1)).isOne();
        store.cluster.jumpClocks(YEAR.negated());
        store.cluster.advance(Duration.ofDays(1));
        assertThat(client.once("payment").add("sum", 1)).isEqualTo(2);
    }

    @Test
    void entriesHaveTheTrueDateAgainAndAreFoundByIt() {
        long before = client.put("k", "before");
        Instant start = client.entry("k").orElseThrow().time();
        store.cluster.jumpClocks(YEAR);
        long during = client.put("k", "during");
        store.cluster.jumpClocks(YEAR.negated());
        store.cluster.advance(MINUTE);
        long after = client.put("k", "after");
        store.cluster.restart();

        assertThat(client.entry("k").orElseThrow().time()).isEqualTo(start.plus(MINUTE));
        assertThat(client.revisionAt(start.plusSeconds(1))).isEqualTo(before);
        assertThat(client.revisionAt(start.plus(MINUTE))).isEqualTo(after);

        store.administrator.setRecentBytes(0);
        for (int i = 0; i < 7; i++) {
            store.cluster.advance(MINUTE);
            client.put("other", "");
        }
        assertThat(client.status().oldestRevision()).isEqualTo(during);
        store.cluster.restart();
        assertThat(client.revisionAt(start.plus(MINUTE))).isEqualTo(after);
        assertThatThrownBy(() -> client.revisionAt(start)).isInstanceOf(HistoryGoneException.class);
    }

    /** More revisions than are kept whatever their age. */
    private void writeOtherKeys() {
        for (int i = 0; i < 10; i++) {
            client.put("other", "");
        }
    }
}
