package io.quorate.tuples.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Operation;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class RecipesTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration NOW = Duration.ZERO;

    private final SoloCluster<TupleSpaceService> cluster = SoloCluster.of(TupleSpaceService::new);
    private final Client first = cluster.client("ada");
    private final TupleSpace ada = new TupleSpace(first);
    private final TupleSpace bob = new TupleSpace(cluster.client("bob"));

    @Test
    void aLockPassesOnWhenItsLeaseRunsOutAndItsOldHolderIsFencedOff() throws InterruptedException {
        Loan old = new LeasedLock(ada, "l", HOUR).acquire(NOW).orElseThrow();
        LeasedLock lock = new LeasedLock(bob, "l", HOUR);
        assertThat(lock.acquire(NOW)).isEmpty();

        cluster.advance(HOUR);

        try (Loan next = lock.acquire(NOW).orElseThrow()) {
            assertThat(next.number()).isGreaterThan(old.number());
            assertThat(ada.atomically(Operation.extend(old).required(), Operation.out(Tuple.of("late")))
                            .applied())
                    .isFalse();
            assertThat(old.extend()).isFalse();
            assertThat(old.ended()).isDone();
        }
        assertThat(lock.acquire(NOW)).isPresent();
    }

    @Test
    void aHolderLearnsInTheBackgroundThatItCanNoLongerExtend() throws Exception {
        Loan held = new LeasedLock(ada, "l", Duration.ofMillis(30)).acquire(NOW).orElseThrow();
        first.close();
        held.ended().get(60, TimeUnit.SECONDS);
        assertThat(new LeasedLock(bob, "l", HOUR).acquire(NOW)).isPresent();
    }

    @Test
    void aLoanThatIsKeptAliveIsExtendedInTheBackground() throws InterruptedException {
        ada.out(Tuple.of("token"));
        try (Loan loan =
                ada.borrow(Pattern.of("token"), Duration.ofSeconds(6), NOW).orElseThrow()) {
            loan.keepAlive(Operation.out(Tuple.of("beat")));
            assertThat(bob.rd(Pattern.of("beat"), Duration.ofSeconds(60))).isPresent();
        }
    }

    @Test
    void anElectionHasOneLeaderUntilItResignsOrItsSessionEnds() throws InterruptedException {
        Election mine = new Election(ada, "e", HOUR);
        Election theirs = new Election(bob, "e", HOUR);
        long term = mine.campaign("a", NOW).orElseThrow().term();
        assertThat(theirs.campaign("b", NOW)).isEmpty();
        assertThat(theirs.leader(NOW)).contains(new Election.Leader("a", term));

        first.close();

        try (Election.Leadership next = theirs.campaign("b", NOW).orElseThrow()) {
            assertThat(next.term()).isGreaterThan(term);
            assertThat(theirs.leader(NOW)).contains(new Election.Leader("b", next.term()));
        }
        assertThat(theirs.leader(NOW)).isEmpty();
    }

    @Test
    void aBarrierCountsEachPartyOnce() throws InterruptedException {
        Barrier barrier = new Barrier(ada, "b", 2);
        assertThat(barrier.await("one", NOW)).isFalse();
        assertThat(barrier.await("one", NOW)).isFalse();
        assertThat(barrier.await("two", NOW)).isTrue();
        barrier.clear();
        assertThat(barrier.await("two", NOW)).isFalse();
    }

    @Test
    void aBarrierSendsNoPartyTheOthersArrivals() throws InterruptedException {
        Barrier barrier = new Barrier(ada, "b", 100);
        for (int party = 1; party <= 100; party++) {
            assertThat(barrier.await(party + "x".repeat(100_000), NOW)).isEqualTo(party == 100);
        }
    }

    @Test
    void aDeadWorkersJobIsTheNextToBeTakenAndIsFinishedOnce() throws InterruptedException {
        WorkQueue queue = new WorkQueue(bob, "q", HOUR);
        queue.put(new byte[] {1});
        queue.put(new byte[] {2});
        WorkQueue.Job lost = new WorkQueue(ada, "q", HOUR).take(NOW).orElseThrow();

        cluster.advance(HOUR);

        WorkQueue.Job again = queue.take(NOW).orElseThrow();
        assertThat(again.payload()).containsExactly(1);
        assertThat(lost.finish(Operation.out(Tuple.of("done")))).isFalse();
        assertThat(again.finish(Operation.out(Tuple.of("done")))).isTrue();
        assertThat(bob.count(Pattern.of("done"))).isEqualTo(1);
        assertThat(queue.take(NOW).orElseThrow().payload()).containsExactly(2);
    }
}
