package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store does when the replicas' memory budget is used up. */
class KvMemoryBudgetTest {
    private static final long BUDGET = 1 << 20;
    private static final Duration HOUR = Duration.ofHours(1);

    private final KvTestStore store = new KvTestStore();
    private final KeyValueClient filler = store.client("filler");
    private final KeyValueClient ann = store.client("ann");

    @BeforeEach
    void setBudget() {
        store.cluster.setMemoryBudget(BUDGET);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void aFullStoreRefusesAlikeAfterARestoreAndStillReadsOverwritesAndDeletes(int valueBytes) {
        long usedWhenEmpty = used();
        IntConsumer put = i -> filler.put(key(i), new byte[valueBytes]);
        int keys = untilFull(put);
        long used = used();
        assertThat(used).isBetween(BUDGET * 3 / 4, BUDGET * 7 / 8);

        byte[] snapshot = store.cluster.snapshot();
        store.cluster.restart();
        assertThat(used()).isEqualTo(used);
        assertThatThrownBy(() -> put.accept(keys)).isInstanceOf(RefusedException.class);
        assertThat(store.cluster.snapshot()).isEqualTo(snapshot);

        put.accept(0);
        assertThat(ann.scan(Range.all())).hasSize(keys);
        assertThat(ann.delete(Range.all())).isEqualTo(keys);
        assertThat(used()).isEqualTo(usedWhenEmpty);
        assertThat(untilFull(put)).isEqualTo(keys);
    }

    @Test
    void aSmallHeapRefusesATransactionWhoseResultsCouldNotBeSentAndNothingChanges() {
        store.cluster.setMemoryBudget(64 << 20);
        ann.put(key(0), new byte[3 << 20]);
        Transaction transaction =
                Transaction.of(List.of(Operation.get(key(0)), Operation.get(key(0)), Operation.delete(key(0))));

        assertThatThrownBy(() -> ann.run(transaction))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("Read less at once");
        assertThatThrownBy(() -> ann.once("first").run(transaction)).isInstanceOf(RefusedException.class);

        assertThat(ann.get(key(0))).isPresent();
    }

    @Test
    void aSmallHeapLetsNoRecordGrowTooLargeToRead() {
        store.cluster.setMemoryBudget(64 << 20);
        ann.put(key(0), Records.encode(Map.of("first", new byte[3 << 20])));

        assertThatThrownBy(() -> ann.update(key(0), Map.of("second", new byte[2 << 20])))
                .hasMessageContaining("too large to read");

        assertThat(ann.update(key(0), Map.of("second", new byte[1_000_000]))).isTrue();
        assertThat(ann.entry(key(0))).isPresent();
    }

    @Test
    void aQuotaBelowTheBudgetStaysInForce() {
        store.administrator.setQuota(10_000);
        assertThatThrownBy(() -> filler.put(key(0), new byte[10_000])).hasMessageContaining("its quota is 10000");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20_000})
    void withRetentionEveryKeyCanBeDeletedWithinTheBudgetAndNothingIsDroppedEarly(int valueBytes) {
        store.administrator.setRetention(HOUR);
        IntConsumer put = i -> filler.put(key(i), new byte[valueBytes]);
        int keys = untilFull(put);
        long full = ann.status().revision();
        long used = used();

        assertThat(ann.delete(Range.all())).isEqualTo(keys);
        assertThat(used()).isLessThanOrEqualTo(used);
        assertThatThrownBy(() -> filler.put(key(0), new byte[200_000]))
                .hasMessageContaining("let the retention period pass");
        try (Snapshot past = ann.snapshot(full)) {
            assertThat(past.count(Range.all())).isEqualTo(keys);
        }

        store.cluster.restart();
        store.cluster.advance(HOUR);
        assertThat(untilFull(put)).isEqualTo(keys);
    }

    @Test
    void retentionIsNotTurnedOnWithoutRoomForTheDeletions() {
        untilFull(i -> filler.put(key(i), new byte[0]));
        assertThatThrownBy(() -> store.administrator.setRetention(HOUR)).hasMessageContaining("Retention needs room");
        assertThat(ann.status().retention()).isZero();
    }

    @Test
    void historyThatOnlyAnOpenSnapshotKeepsGivesWay() {
        filler.put(key(0), new byte[100_000]);
        try (Snapshot open = ann.snapshot()) {
            for (int i = 0; i < 100; i++) {
                filler.put(key(0), new byte[100_000]);
            }
            assertThat(ann.status().historyBytes()).isLessThan(BUDGET);
            assertThatThrownBy(() -> open.count(Range.all())).isInstanceOf(HistoryGoneException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {BUDGET, BUDGET / 4})
    void anIdentityThatFillsEverythingLeavesTheOthersTheirLeasesWatchesSnapshotsAndDeletes(long budget)
            throws InterruptedException {
        long lease = ann.grantLease(HOUR);
        ann.run(Operation.put("lock", "ann", lease));
        ann.put("old", "");
        untilFull(i -> filler.put(key(i), new byte[100]));
        store.cluster.setMemoryBudget(budget);
        untilFull(i -> filler.grantLease(HOUR));
        untilFull(i -> filler.once("request " + i).delete("absent"));
        List<Watch> watches = new ArrayList<>();
        untilFull(i -> {
            watches.add(filler.watch(Range.key(key(i))));
            drain(watches.get(i));
        });

        assertThat(ann.renewLease(lease)).isTrue();
        try (Watch watch = ann.watch(Range.key("old"));
                Snapshot open = ann.snapshot()) {
            assertThat(ann.once("cleaning").delete("old")).isTrue();
            assertThat(KvTestStore.drain(watch)).singleElement().matches(Entry::isDeletion);
            assertThat(open.entry("old")).isPresent();
        }
        store.administrator.setAccess("filler", Access.none());
        assertThat(ann.revokeLease(lease)).isTrue();
        assertThat(ann.get("lock")).isEmpty();
        assertThat(used()).isLessThanOrEqualTo(BUDGET);
    }

    @Test
    void aResultThatIsTooLargeToKeepUndoesItsWriteAndExpiredOnesMakeRoom() {
        filler.put(key(0), new byte[100_000]);
        int kept = untilFull(
                i -> filler.once("request " + i).run(Transaction.of(Operation.add("count", 1), Operation.get(key(0)))));
        assertThat(ann.get("count")).contains(Integer.toString(kept));
        assertThatThrownBy(() -> ann.put(key(1), new byte[200_000])).isInstanceOf(RefusedException.class);

        store.cluster.advance(Duration.ofDays(1));
        ann.put(key(1), new byte[200_000]);
    }

    @Test
    void aLeaseWhoseTimerIsRefusedIsNotGranted() {
        long usedWhenEmpty = used();
        assertThatThrownBy(() -> {
                    while (used() < BUDGET) {
                        filler.grantLease(HOUR);
                    }
                })
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("timers");
        ann.grantLease(HOUR);
        store.cluster.advance(HOUR);
        assertThat(used()).isEqualTo(usedWhenEmpty);
    }

    private long used() {
        return store.cluster.service().memoryUsed();
    }

    private static byte[] key(int number) {
        return ("key/" + number).getBytes(UTF_8);
    }

    private static void drain(Watch watch) {
        try {
            KvTestStore.drain(watch);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Gives the number of calls that were not refused. */
    private static int untilFull(IntConsumer call) {
        for (int i = 0; i < BUDGET / 100; i++) {
            try {
                call.accept(i);
            } catch (RefusedException e) {
                assertThat(e).hasMessageContainingAll("The store is full", "memory budget", "larger heaps");
                return i;
            }
        }
        throw new AssertionError("The store took more than its budget.");
    }
}
