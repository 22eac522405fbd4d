package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.cli.TestCluster;
import io.quorate.fleet.local.ProcessStopper;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TupleKillTest {
    private static final int JOBS = Integer.getInteger("jobs", 480);
    private static final int SESSIONS = 4;
    private static final int THREADS = 32;
    private static final Duration PATIENT = Duration.ofMinutes(2);
    private static final Pattern ANY_JOB = Pattern.of("job", Pattern.ANY);

    private final Queue<Long> taken = new ConcurrentLinkedQueue<>();
    private final AtomicInteger next = new AtomicInteger();
    private final Semaphore allowed = new Semaphore(0);
    private final Semaphore done = new Semaphore(0);

    @Test
    void everyJobReachesOneBlockedTakerThroughKillsOfTheLeaderAndOfAll(@TempDir Path scratch) throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        List<Client> clients = new ArrayList<>();
        try (TestCluster cluster = new TestCluster(scratch.resolve("cluster"))) {
            cluster.up("--service", "tuples", "--set", "checkpoint.period=" + JOBS / 2)
                    .succeeds();
            for (int i = 0; i < 2 * SESSIONS; i++) {
                clients.add(Client.connect(cluster.directory.client()).withTimeout(PATIENT));
            }
            List<Future<?>> workers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                TupleSpace takers = new TupleSpace(clients.get(i % SESSIONS));
                TupleSpace producers = new TupleSpace(clients.get(SESSIONS + i % SESSIONS));
                workers.add(pool.submit(() -> take(takers)));
                workers.add(pool.submit(() -> produce(producers)));
            }
            // Each kill comes while jobs flow, and before the last of them may be put.
            allowed.release(JOBS / 2);
            awaitTaken(JOBS / 4);
            int leader = cluster.run("status", "--json").json().get("leader").asInt();
            allowed.release(JOBS / 4);
            ProcessStopper.kill(cluster.processes(leader));
            awaitTaken(JOBS * 3 / 8);
            ProcessStopper.kill(cluster.processes());
            cluster.run("up").succeeds();
            allowed.release(JOBS);
            awaitTaken(JOBS - JOBS / 4 - JOBS * 3 / 8);

            TupleSpace space = new TupleSpace(clients.get(0));
            IntStream.range(0, THREADS).forEach(i -> space.out(Tuple.of("job", -1)));
            for (Future<?> worker : workers) {
                worker.get();
            }
            assertThat(taken.stream().sorted().toList())
                    .isEqualTo(LongStream.range(0, JOBS).boxed().toList());
            assertThat(space.count(ANY_JOB)).isZero();
            assertThat(cluster.run("audit", "--json")
                            .succeeds()
                            .json()
                            .get("agree")
                            .asBoolean())
                    .isTrue();
        } finally {
            pool.shutdownNow();
            clients.forEach(Client::close);
        }
    }

    private int produce(TupleSpace space) throws InterruptedException {
        for (int job = next.getAndIncrement(); job < JOBS; job = next.getAndIncrement()) {
            allowed.acquire();
            space.out(Tuple.of("job", job));
        }
        return JOBS;
    }

    private long take(TupleSpace space) throws InterruptedException {
        while (true) {
            long job = space.in(ANY_JOB, PATIENT).orElseThrow().getLong(1);
            if (job < 0) {
                return job;
            }
            taken.add(job);
            done.release();
        }
    }

    private void awaitTaken(int more) throws InterruptedException {
        assertThat(done.tryAcquire(more, PATIENT.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }
}
