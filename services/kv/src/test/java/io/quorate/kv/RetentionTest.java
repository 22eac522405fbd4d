package io.quorate.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.kv.wire.Limits;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How long changes are kept, and for whom. */
class RetentionTest {
    private final TestStore store = new TestStore();
    private final KeyValueClient client = store.client("ann");

    static void fill(KeyValueClient client, int keys, String mark) {
        for (int first = 0; first < keys; first += 10_000) {
            client.run(Transaction.of(IntStream.range(first, Math.min(keys, first + 10_000))
                    .mapToObj(i -> Operation.put("key/" + i, mark + i))
                    .toList()));
        }
    }

    @Test
    void aRewindUndoesAnIdentitysDamageToAHundredThousandKeysAndKeepsOthersWork() {
        store.administrator.setRetention(Duration.ofDays(1));
        fill(client, 100_000, "good ");
        long before = client.status().revision();
        KeyValueClient thief = store.client("thief");
        fill(thief, 100_001, "bad ");
        thief.delete(Range.prefix("key/"));
        client.put("key/7", "mended");
        store.cluster.restart();

        assertThat(client.rewind(Range.all(), before, "thief")).isEqualTo(new Rewound(99_999, 1));
        assertThat(client.scan(Range.all()))
                .hasSize(100_000)
                .allMatch(entry -> entry.text()
                        .equals(
                                entry.keyText().equals("key/7")
                                        ? "mended"
                                        : entry.keyText().replace("key/", "good ")));
        try (Snapshot past = client.snapshot(before)) {
            assertThat(past.count(Range.all())).isEqualTo(100_000);
        }
    }

    @Test
    void aFullHistoryRefusesPutsAndDropsNothingUntilItsTime() {
        store.administrator.setRetention(Duration.ofHours(1));
        store.administrator.setHistoryQuota(10_000);
        client.put("a", "precious");
        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(i -> client.put("a", "junk")))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("history's quota");
        assertThat(client.delete("a")).isTrue();
        store.cluster.advance(Duration.ofHours(1).minusMillis(1));
        assertThatThrownBy(() -> client.put("b", "")).isInstanceOf(RefusedException.class);
        assertThat(client.history("a")).map(Entry::text).endsWith("precious");
        store.cluster.advance(Duration.ofMillis(1));
        client.put("b", "");
        assertThat(client.status().historyBytes()).isLessThanOrEqualTo(10_000);
    }

    @Test
    void aSnapshotKeepsItsRevisionButNeverHoldsUpWriters() {
        store.administrator.setRecentBytes(0);
        store.administrator.setHistoryQuota(100_000);
        client.put("n", "0");
        try (Snapshot snapshot = client.snapshot()) {
            IntStream.range(0, 100).forEach(i -> client.add("n", 1));
            assertThat(snapshot.entry("n").orElseThrow().text()).isEqualTo("0");
            IntStream.range(0, 1000).forEach(i -> client.add("n", 1));
            assertThatThrownBy(() -> snapshot.entry("n")).isInstanceOf(HistoryGoneException.class);
            assertThat(client.status().historyBytes()).isLessThan(5000);
        }
    }

    @Test
    void aSlowWatcherIsToldAfterWhatItHadFetchedAndAQuietOneNeverFallsBehind() throws InterruptedException {
        store.administrator.setRecentBytes(0);
        Watch slow = client.watch(Range.key("n"));
        Watch quiet = client.watch(Range.key("rare"));
        IntStream.range(0, 100).forEach(i -> client.add("n", 1));
        assertThat(slow.next().text()).isEqualTo("1");
        assertThatThrownBy(slow::next).isInstanceOf(HistoryGoneException.class);

        store.cluster.advance(Duration.ofMillis(Limits.WATCH_MILLIS));
        assertThat(TestStore.drain(quiet)).isEmpty();
        IntStream.range(0, 100).forEach(i -> client.add("rare/not", 1));
        client.put("rare", "at last");
        assertThat(quiet.next().text()).isEqualTo("at last");
        quiet.close();
        assertThatThrownBy(quiet::next).isInstanceOf(CancellationException.class);
    }

    @Test
    void aRevisionOfManyPagesIsWatchedWholeAndInOrder() throws InterruptedException {
        Watch watch = client.watch(Range.all());
        fill(client, 10_000, "x".repeat(300));
        assertThat(TestStore.drain(watch).stream().map(Entry::keyText).toList())
                .isEqualTo(IntStream.range(0, 10_000).mapToObj(i -> "key/" + i).toList());
    }
}
