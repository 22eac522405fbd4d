package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.kv.wire.KvLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How long changes are kept, and for whom. */
class KvRetentionTest {
    private final KvTestStore store = new KvTestStore();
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

        Rewound done = client.run(Rewind.of(Range.all(), before).by("thief"));
        assertThat(done.restored()).isEqualTo(99_999);
        assertThat(done.someLeft()).containsExactly("key/7".getBytes(UTF_8));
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
    void aRewindCanBeFollowedByOneThatGoesFurtherOrNamesAnotherIdentity() {
        store.administrator.setRetention(Duration.ofDays(1));
        long good = client.put("k", "good");
        store.client("first").put("k", "junk 1");
        long tooLate = store.client("second").put("k", "junk 2");
        store.client("second").delete("k");
        client.run(Rewind.of(Range.all(), tooLate).by("second"));
        assertThat(client.get("k")).contains("junk 2");
        store.administrator.run(Rewind.of(Range.all(), good).by("second"));
        assertThat(client.get("k")).contains("junk 1");
        client.run(Rewind.of(Range.all(), good).by("first"));
        assertThat(client.get("k")).contains("good");
    }

    @Test
    void keysThatWentWithARevokedLeaseAreCountedAndCanBeBroughtBack() {
        store.administrator.setRetention(Duration.ofDays(1));
        long lease = client.grantLease(Duration.ofDays(30));
        Rewind rewind = Rewind.of(Range.all(), client.run(Operation.put("k", "good", lease)))
                .by("ann");
        client.revokeLease(lease);
        assertThat(store.administrator.run(rewind).lapsed()).isOne();
        assertThat(store.administrator.run(rewind.withLapsedKeys()).restored()).isOne();
        assertThat(client.get("k")).contains("good");
    }

    @Test
    void aRewindPassesAQuotaThatTheThiefHasFilled() {
        store.administrator.setRetention(Duration.ofDays(1));
        fill(client, 10_000, "");
        StoreStatus good = client.status();
        store.administrator.setQuota(good.bytes());
        KeyValueClient thief = store.client("thief");
        thief.delete(Range.all());
        thief.put(new byte[] {'z'}, new byte[(int) good.bytes() - 100]);
        client.run(Rewind.of(Range.all(), good.revision()));
        assertThat(client.count(Range.prefix("key/")))
                .isEqualTo(client.status().keys())
                .isEqualTo(10_000);
    }

    @Test
    void deletesStayWithinBothQuotasAndTheirHistoryGoesByItself() {
        fill(client, 300_000, "");
        long lease = client.grantLease(Duration.ofMinutes(1));
        client.run(Operation.put("leased", "", lease));
        store.administrator.setHistoryQuota(1000);
        store.administrator.setQuota(70 << 20);
        store.administrator.setRetention(Duration.ofHours(1));
        assertThatThrownBy(() -> client.delete(Range.prefix("key/"))).isInstanceOf(RefusedException.class);
        StoreStatus full = client.status();
        assertThat(full.bytes() + full.historyBytes()).isLessThanOrEqualTo(full.quota() + full.historyQuota());
        assertThat(300_000 - full.keys()).as("more than one command drops").isGreaterThan(2 * KvLimits.ENTRIES);

        store.administrator.setQuota(0);
        store.cluster.advance(Duration.ofMinutes(1));
        assertThat(client.get("leased")).isEmpty();
        store.administrator.setQuota(70 << 20);
        store.cluster.advance(Duration.ofHours(1));
        client.put("a", "fits again");
    }

    @Test
    void aWatchDeliversWithoutAThreadAndSaysWhenATransactionIsComplete() {
        Watch watch = client.watch(Range.prefix("w/"));
        List<String> seen = new ArrayList<>();
        var over = watch.forEach(
                change -> seen.add(change.keyText() + (watch.revision() >= change.revision() ? "." : "")));
        client.run(Transaction.of(Operation.put("w/a", ""), Operation.put("w/b", "")));
        long last = client.put("other", "");
        store.cluster.advance(Duration.ofMillis(KvLimits.WATCH_MILLIS));
        assertThat(seen).containsExactly("w/a", "w/b.");
        assertThat(watch.revision()).isEqualTo(last);
        watch.close();
        assertThat(over).isCompleted();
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

        store.cluster.advance(Duration.ofMillis(KvLimits.WATCH_MILLIS));
        assertThat(KvTestStore.drain(quiet)).isEmpty();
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
        assertThat(KvTestStore.drain(watch).stream().map(Entry::keyText).toList())
                .isEqualTo(IntStream.range(0, 10_000).mapToObj(i -> "key/" + i).toList());
    }
}
