package io.quorate.benchmarks.chaos;

import static io.quorate.benchmarks.chaos.RecordedCall.NEVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.benchmarks.chaos.RecordedCall.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinearizabilityCheckerTest {
    private static final List<Kind> KINDS = List.of(Kind.values());

    @Test
    void overlappingCallsMayTakeEffectInEitherOrder() {
        accepts(put(1, 0, 10), put(2, 1, 9), get(1L, 11, 12));
        accepts(put(1, 0, 10), put(2, 1, 9), get(2L, 11, 12));
        accepts(add(1, 3, 0, 5), add(2, 2, 5, 6), delete(true, 7, 8), delete(false, 7, 8), get(null, 9, 10));
    }

    @Test
    void aStaleReadIsExplained() {
        assertThat(LinearizabilityChecker.violation(List.of(put(1, 0, 1), put(2, 2, 3), get(1L, 4, 5))))
                .hasValueSatisfying(why -> assertThat(why).contains("get -> 1", "put 2", "values [2]"));
    }

    @Test
    void readsMayNotGoBackWhileAWriteIsUnderWay() {
        rejects(put(1, 0, 10), get(1L, 1, 2), get(null, 3, 4));
    }

    @Test
    void lostRepeatedAndInventedWritesAreCaught() {
        rejects(add(1, 1, 0, 5), add(1, 1, 0, 5));
        rejects(add(5, 5, 0, 1), get(10L, 2, 3));
        rejects(get(7L, 0, 1));
        rejects(put(1, 0, 1), delete(true, 2, 5), delete(true, 2, 5));
    }

    @Test
    void anUnknownWriteTakesEffectOnceAtAnyLaterTimeOrNever() {
        RecordedCall unknown = new RecordedCall(0, Kind.ADD, 5, 2, NEVER, null);
        accepts(unknown, get(null, 3, 4));
        accepts(unknown, get(null, 3, 4), put(1, 5, 6), get(6L, 7, 8));
        rejects(get(5L, 0, 1), unknown);
        rejects(unknown, get(5L, 3, 4), get(null, 5, 6));
        rejects(unknown, get(5L, 3, 4), get(10L, 5, 6));
    }

    @Test
    void itAgreesWithTryingEveryOrder() {
        Random random = new Random(1);
        int linearizable = 0;
        for (int i = 0; i < 5000; i++) {
            List<RecordedCall> calls =
                    Stream.generate(() -> anyCall(random)).limit(5).toList();
            boolean expected = hasOrder(calls, null);
            assertThat(LinearizabilityChecker.violation(calls).isEmpty())
                    .as("%s", calls)
                    .isEqualTo(expected);
            linearizable += expected ? 1 : 0;
        }
        assertThat(linearizable).isBetween(500, 4500);
    }

    @Test
    void aLongHistoryWithManyUnknownOutcomesPassesUntilOneReadIsWrong() {
        Random random = new Random(2);
        CallHistory history = new CallHistory();
        Map<Integer, Long> store = new HashMap<>();
        long now = 0;
        for (; now < 300_000; now += 10) {
            int key = history.keyAt(random.nextInt(CallHistory.KEYS_IN_USE));
            Kind kind = KINDS.get(random.nextInt(KINDS.size()));
            boolean unknown = kind != Kind.GET && random.nextInt(100) == 0;
            RecordedCall plan =
                    new RecordedCall(0, kind, random.nextInt(1_000_000), now - random.nextInt(30), NEVER, null);
            Long before = store.get(key);
            if (!unknown || random.nextBoolean()) {
                store.put(key, plan.valueAfter(before));
            }
            long end = now + random.nextInt(30);
            history.add(
                    key,
                    unknown
                            ? plan
                            : new RecordedCall(
                                    0, kind, plan.argument(), plan.startNanos(), end, plan.resultOn(before)));
        }
        assertThat(history.count(RecordedCall::isUnknown)).isGreaterThan(2 * Long.SIZE);
        assertThat(history.violation()).isEmpty();

        history.add(7, get(-1L, now, now + 1));
        assertThat(history.violation())
                .hasValueSatisfying(why -> assertThat(why).contains("key-7", "get -> -1"));
    }

    @Test
    void aHistoryThatIsTooWideIsNotPassed() {
        List<RecordedCall> calls = Collections.nCopies(Long.SIZE + 1, put(1, 0, NEVER));
        assertThatThrownBy(() -> LinearizabilityChecker.violation(calls)).hasMessageContaining("cannot be checked");
    }

    private static boolean hasOrder(List<RecordedCall> left, Long value) {
        return left.stream().allMatch(RecordedCall::isUnknown)
                || IntStream.range(0, left.size()).anyMatch(index -> {
                    List<RecordedCall> rest = new ArrayList<>(left);
                    RecordedCall first = rest.remove(index);
                    return rest.stream().allMatch(other -> other.endNanos() >= first.startNanos())
                            && first.fits(value)
                            && hasOrder(rest, first.valueAfter(value));
                });
    }

    private static RecordedCall anyCall(Random random) {
        Kind kind = KINDS.get(random.nextInt(KINDS.size()));
        long start = random.nextInt(8);
        RecordedCall unknown = new RecordedCall(0, kind, 1 + random.nextInt(2), start, NEVER, null);
        Long result = unknown.resultOn(random.nextInt(3) == 0 ? null : Long.valueOf(1 + random.nextInt(2)));
        return kind != Kind.GET && random.nextInt(3) == 0
                ? unknown
                : new RecordedCall(0, kind, unknown.argument(), start, start + random.nextInt(6), result);
    }

    private static void accepts(RecordedCall... calls) {
        assertThat(LinearizabilityChecker.violation(List.of(calls))).isEmpty();
    }

    private static void rejects(RecordedCall... calls) {
        assertThat(LinearizabilityChecker.violation(List.of(calls))).isPresent();
    }

    private static RecordedCall put(long value, long start, long end) {
        return new RecordedCall(0, Kind.PUT, value, start, end, null);
    }

    private static RecordedCall get(Long value, long start, long end) {
        return new RecordedCall(0, Kind.GET, 0, start, end, value);
    }

    private static RecordedCall add(long amount, long sum, long start, long end) {
        return new RecordedCall(0, Kind.ADD, amount, start, end, sum);
    }

    private static RecordedCall delete(boolean found, long start, long end) {
        return new RecordedCall(0, Kind.DELETE, 0, start, end, found ? 1L : 0L);
    }
}
