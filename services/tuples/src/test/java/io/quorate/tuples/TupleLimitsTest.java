package io.quorate.tuples;

import static io.quorate.tuples.Pattern.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.service.TupleSpaceService;
import io.quorate.tuples.wire.TupleLimits;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** What one identity can take of the heap, of the service's time and of the room for waiters. */
class TupleLimitsTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Pattern PAIRS = Pattern.of(ANY, ANY);

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final Spaces spaces = new Spaces(cluster.client("ada"));
    private final TupleSpace ada = new TupleSpace(cluster.client("ada"));
    private final TupleSpace bob = new TupleSpace(cluster.client("bob"));

    private void refusesAdaAndNotBob(Pattern pattern, String limit) {
        cluster.restart();
        assertThat(ada.submitRd(pattern, HOUR).result()).isCompletedExceptionally();
        assertThatThrownBy(() -> ada.rd(pattern, HOUR))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(limit);
        assertThat(bob.submitRd(pattern, HOUR).result()).isNotDone();
    }

    @Test
    void anIdentityHasItsOwnNumberOfWaiters() {
        List<TupleSpace> sessions =
                List.of(new TupleSpace(cluster.client("ada")), new TupleSpace(cluster.client("ada")));
        for (int i = 0; i < 32_768; i++) {
            sessions.get(i % 2).submitIn(Pattern.of(i), HOUR);
        }
        refusesAdaAndNotBob(PAIRS, "32768 waiters");
    }

    @Test
    void anIdentityHasItsOwnArrangementsOfWildcards() {
        Wait<?> first = ada.submitRd(arrangement(0), HOUR);
        IntStream.range(1, 64).forEach(mask -> ada.submitRd(arrangement(mask), HOUR));
        refusesAdaAndNotBob(arrangement(64), "64 arrangements");
        first.cancel();
        assertThat(ada.submitRd(arrangement(65), HOUR).result()).isNotDone();
        for (int mask = 66; mask <= 257; mask++) {
            Wait<?> wait = new TupleSpace(cluster.client("user" + mask)).submitRd(arrangement(mask), HOUR);
            assertThat(wait.result().isDone()).isEqualTo(mask == 257);
        }
    }

    private static Pattern arrangement(int mask) {
        return Pattern.of(IntStream.range(0, 9)
                .mapToObj(i -> (mask >> i & 1) == 0 ? ANY : i)
                .toArray());
    }

    @Test
    void anIdentityHasItsOwnBytesOfWaitingPatterns() {
        Pattern large = Pattern.of(new byte[1_000_000], ANY);
        IntStream.range(0, 16).forEach(i -> ada.submitRd(large, HOUR));
        refusesAdaAndNotBob(large, "one identity's waiting patterns");
    }

    @Test
    void oneInsertIsNotEncodedForWaitersWithoutEnd() {
        List<Wait<Optional<Tuple>>> waits =
                Stream.generate(() -> ada.submitRd(PAIRS, HOUR)).limit(100).toList();
        Wait<Optional<Tuple>> others = bob.submitIn(PAIRS, HOUR);
        bob.out(Tuple.of(1, new byte[1_000_000]));
        assertThat(waits.get(0).result().join()).isPresent();
        assertThatThrownBy(waits.get(99).result()::join).hasMessageContaining("answers to one identity's waiters");
        assertThat(others.result().join()).isPresent();
    }

    @Test
    void anInsertDoesNoWorkForEachWaiterThatItCannotSatisfy() {
        Terms hidden = Terms.PLAIN.readers("bob");
        for (int i = 0; i < 2000; i++) {
            ada.submitRd(PAIRS, 8000 + i, HOUR);
            ada.submitIn(Pattern.of("job", ANY), HOUR);
        }
        long before = allocatedBytes();
        for (int i = 0; i < 20; i++) {
            bob.out(Tuple.of("job", i), hidden);
            bob.out(Tuple.of("arrival", i));
        }
        // Work is counted in bytes, which unlike time do not depend on the machine's load. A look at a waiter takes
        // some.
        assertThat(allocatedBytes() - before).isLessThan(40 * 2000 * 16);
    }

    @Test
    void renamesInOneStepCannotPileUpCopiesOfASubtree() {
        spaces.create("files", SpaceRules.OPEN.withTriggers(SpaceRules.RENAME));
        TupleSpace files = new TupleSpace(cluster.client("ada"), "files");
        files.out(Tuple.of("/0"));
        files.outAll(Collections.nCopies(3, Tuple.of("/0/x", new byte[1_000_000])), Terms.PLAIN);
        List<Operation> renames = IntStream.range(0, TupleLimits.SEARCHES)
                .mapToObj(i -> Operation.replace(Pattern.of("/" + i), Tuple.of("/" + (i + 1)), Terms.PLAIN))
                .toList();
        assertThatThrownBy(() -> files.atomically(renames))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("bytes inserted or renamed");
        assertThat(files.count(Pattern.of("/0/x", ANY))).isEqualTo(3);
    }

    @Test
    void theIndexOfPathsCopiesNoneAndIsMadeOnce() {
        SpaceRules renaming = SpaceRules.OPEN.withTriggers(SpaceRules.RENAME);
        spaces.create("files", SpaceRules.OPEN);
        TupleSpace files = new TupleSpace(cluster.client("ada"), "files");
        files.outAll(
                IntStream.range(0, 10_000)
                        .mapToObj(i -> Tuple.of(i + "é".repeat(500)))
                        .toList(),
                Terms.PLAIN);
        long before = allocatedBytes();
        for (int i = 0; i < 20; i++) {
            spaces.configure("files", renaming);
            spaces.configure("files", SpaceRules.OPEN);
        }
        assertThat(allocatedBytes() - before).isLessThan(3_000_000);
    }

    @Test
    void aSpaceThatWasFullerTakesAtMostTwiceWhatItCountsFor() {
        for (int from = 0; from < 32_768; from += 4096) {
            ada.outAll(
                    IntStream.range(from, from + 4096)
                            .mapToObj(i -> Tuple.of(i, i, i, i, i, i, i, i))
                            .toList(),
                    Terms.PLAIN);
        }
        Pattern all = Pattern.of(Collections.nCopies(8, ANY).toArray());
        for (int left = 32_768; left > 2048; left -= 2048) {
            assertThat(arrayBytes(cluster.service()))
                    .isLessThan(2 * spaces.list().get(0).bytes());
            ada.inAll(all, 2048);
        }
    }

    /** Of the arrays that the service's own classes and their collections lead to, where all of its slack is. */
    private static long arrayBytes(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        long bytes = 0;
        for (Deque<Object> open = new ArrayDeque<>(List.of(root)); !open.isEmpty(); ) {
            Object next = open.pop();
            if (next.getClass().isArray()) {
                bytes += (next instanceof byte[] ? 1L : next instanceof long[] ? 8L : 4L) * Array.getLength(next);
            }
            parts(next).filter(Objects::nonNull).filter(seen::add).forEach(open::push);
        }
        return bytes;
    }

    private static Stream<?> parts(Object whole) {
        if (whole instanceof Object[] items) {
            return Arrays.stream(items);
        }
        if (whole instanceof Collection<?> items) {
            return items.stream();
        }
        if (whole instanceof Map<?, ?> map) {
            return map.values().stream();
        }
        return whole.getClass().getPackageName().matches("io\\.quorate\\.tuples\\.(service|state)")
                ? Arrays.stream(whole.getClass().getDeclaredFields())
                        .filter(field -> !field.getType().isPrimitive())
                        .map(field -> ReflectionSupport.tryToReadFieldValue(field, whole)
                                .getOrThrow(IllegalStateException::new))
                : Stream.empty();
    }

    private static long allocatedBytes() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }
}
