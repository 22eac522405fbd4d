package io.quorate.kv;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Agreed time stands still here unless a test moves it, so a lease ends only when it is meant to. */
@Timeout(120)
class KvLockTest {
    private static final Duration LIFE = Duration.ofMinutes(10);

    private final KvTestStore store = new KvTestStore();
    private final KeyValueClient client = store.client("ann");
    private final ExecutorService pool = Executors.newCachedThreadPool();

    @AfterEach
    void stop() {
        pool.shutdownNow();
    }

    @Test
    void contendersHoldItOneAtATimeWithGrowingTokens() throws Exception {
        List<Long> tokens = Collections.synchronizedList(new ArrayList<>());
        Callable<Void> contender = () -> {
            for (int round = 0; round < 20; round++) {
                try (Lock lock = client.lock("job", LIFE)) {
                    long count = client.get("count").map(Long::parseLong).orElse(0L);
                    tokens.add(lock.token());
                    client.put("count", Long.toString(count + 1));
                }
            }
            return null;
        };
        for (Future<Void> done : pool.invokeAll(Collections.nCopies(8, contender))) {
            done.get();
        }
        assertThat(client.get("count")).contains("160");
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
        assertThat(client.count(Range.prefix("job"))).isZero();
    }

    @Test
    void aLeaderWhoseLeaseRanOutIsFencedOffAndSucceeded() throws Exception {
        try (Lock first = client.campaign("boss", "first", LIFE);
                Watch watch = client.watch(Range.prefix("boss/"))) {
            Future<Lock> waiting = pool.submit(() -> client.campaign("boss", "second", LIFE.multipliedBy(2)));
            watch.next();
            assertThat(client.leader("boss").orElseThrow().text()).isEqualTo("first");
            assertThat(client.run(Transaction.when(first.held())).succeeded()).isTrue();
            store.cluster.advance(LIFE);
            try (Lock second = waiting.get()) {
                assertThat(client.run(Transaction.when(first.held())).succeeded())
                        .isFalse();
                assertThat(client.leader("boss").orElseThrow().revision())
                        .isEqualTo(second.token())
                        .isGreaterThan(first.token());
            }
        }
    }

    @Test
    void givingUpLeavesNothingBehindAndNestedNamesAreOtherLocks() throws InterruptedException {
        client.put("a/note", "");
        try (Lock nested = client.lock("a/b", LIFE);
                Lock outer = client.tryLock("a", LIFE, Duration.ZERO).orElseThrow()) {
            assertThat(client.tryLock("a", LIFE, Duration.ofMillis(10))).isEmpty();
            assertThat(client.count(Range.all())).isEqualTo(3);
        }
    }

    @Test
    void aHolderLearnsThatItsKeyWasDeleted() throws Exception {
        try (Lock lock = client.lock("job", Duration.ofMillis(600))) {
            client.delete(Range.all());
            lock.lease().ended().get();
            assertThat(lock.lease().remaining()).isZero();
        }
    }

    @Test
    void aHolderLearnsThatItsLeaseWasRevoked() throws Exception {
        try (Lease lease = client.lease(Duration.ofMillis(300))) {
            client.revokeLease(lease.id());
            lease.ended().get();
            assertThat(lease.isAlive()).isFalse();
        }
    }
}
