package io.quorate.tuples;

import static io.quorate.tuples.Pattern.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.service.TupleSpaceService;
import java.time.Duration;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the spaces do when the replicas' memory budget is used up. */
class TupleMemoryBudgetTest {
    private static final long BUDGET = 2 << 20;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Pattern ENTRIES = Pattern.of(ANY, ANY);

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final TupleSpace filler = new TupleSpace(cluster.client("filler"));
    private final TupleSpace ann = new TupleSpace(cluster.client("ann"));
    private final Spaces spaces = new Spaces(cluster.client("filler"));

    @BeforeEach
    void setBudget() {
        cluster.setMemoryBudget(BUDGET);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100_000})
    void fullSpacesRefuseAlikeAfterARestoreAndStillReadReplaceAndTake(int valueBytes) {
        long empty = used();
        IntConsumer out = i -> filler.out(Tuple.of(i, new byte[valueBytes]));
        int tuples = untilFull(out);
        long used = used();
        assertThat(used).isBetween(BUDGET * 3 / 4, BUDGET * 7 / 8);

        cluster.restart();
        assertThat(used()).isEqualTo(used);
        assertThatThrownBy(() -> out.accept(tuples)).isInstanceOf(RefusedException.class);

        assertThat(ann.replace(Pattern.of(0, ANY), Tuple.of(-1, new byte[valueBytes])))
                .isPresent();
        assertThat(ann.scan(ENTRIES)).hasSize(tuples);
        assertThat(ann.inAll(ENTRIES, 10_000)).hasSize(tuples);
        assertThat(used()).isEqualTo(empty);
        assertThat(untilFull(out)).isEqualTo(tuples);
    }

    @Test
    void aSizeBelowTheBudgetStaysInForce() {
        spaces.create("small", SpaceRules.OPEN.withMaxBytes(1000));
        assertThatThrownBy(() -> new TupleSpace(cluster.client("ann"), "small").out(Tuple.of(0, new byte[1000])))
                .hasMessageContaining("it may hold 1000 bytes");
    }

    @Test
    void emptySpacesCountAndCanBeConfiguredAndDeleted() {
        long empty = used();
        int made = untilFull(i -> spaces.create("space-" + i, SpaceRules.OPEN));
        assertThat(spaces.configure("space-0", SpaceRules.OPEN.withInserters("ann")))
                .isTrue();
        for (int i = 0; i < made; i++) {
            spaces.delete("space-" + i);
        }
        assertThat(used()).isEqualTo(empty);
    }

    @Test
    void aRenameIsRefusedIfTheOldAndTheNewTuplesDoNotFitTogether() {
        spaces.create("files", SpaceRules.OPEN.withTriggers(SpaceRules.RENAME));
        TupleSpace files = new TupleSpace(cluster.client("ann"), "files");
        files.out(Tuple.of("/a", 0));
        int tuples = untilFull(i -> files.out(Tuple.of("/a/" + i, new byte[10_000])));
        assertThatThrownBy(() -> files.replace(Pattern.of("/a", 0), Tuple.of("/b", 0)))
                .hasMessageContaining("room to copy");
        assertThat(files.count(ENTRIES)).isEqualTo(tuples + 1);
        assertThat(files.rdp(Pattern.of("/a", 0))).isPresent();
    }

    @ParameterizedTest
    @ValueSource(longs = {BUDGET, BUDGET / 4})
    void anIdentityThatFillsEverythingLeavesTheOthersTheirLoansAndWaits(long budget) throws InterruptedException {
        Pattern lock = Pattern.of("lock");
        ann.out(Tuple.of("lock"));
        ann.out(Tuple.of("member"), Terms.PLAIN.ttl(HOUR));
        Loan held = ann.borrow(lock, HOUR, Duration.ZERO).orElseThrow();
        untilFull(i -> filler.out(Tuple.of(i, 0)));
        cluster.setMemoryBudget(budget);
        untilFull(i -> failIfRefused(filler.submitRd(Pattern.of("never", i, i), HOUR)));
        untilFull(i -> failIfRefused(filler.submitBorrow(ENTRIES, HOUR, Duration.ZERO)));

        assertThat(held.extend()).isTrue();
        assertThat(ann.renew(Pattern.of("member"), HOUR)).isTrue();
        Wait<Optional<Loan>> next = new TupleSpace(cluster.client("bob")).submitBorrow(lock, HOUR, HOUR);
        assertThat(held.giveBack()).isTrue();
        assertThat(next.result().join().orElseThrow().consume()).isTrue();
        assertThat(used()).isLessThanOrEqualTo(BUDGET);
    }

    private long used() {
        return cluster.service().memoryUsed();
    }

    private static void failIfRefused(Wait<?> wait) {
        if (wait.result().isDone()
                && wait.result().handle((found, failure) -> failure).join() instanceof RuntimeException failure) {
            throw failure.getCause() instanceof RefusedException refusal ? refusal : failure;
        }
    }

    /** Gives the number of calls that were not refused. */
    private static int untilFull(IntConsumer call) {
        for (int i = 0; i < BUDGET / 200; i++) {
            try {
                call.accept(i);
            } catch (RefusedException e) {
                assertThat(e).hasMessageContainingAll("The spaces are full", "memory budget", "larger heaps");
                return i;
            }
        }
        throw new AssertionError("The spaces took more than their budget.");
    }
}
