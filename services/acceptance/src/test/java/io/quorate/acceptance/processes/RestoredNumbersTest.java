package io.quorate.acceptance.processes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.Cluster;
import io.quorate.Progress;
import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.kv.Entry;
import io.quorate.kv.HistoryGoneException;
import io.quorate.kv.KeyValueAdministrator;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.KeyValueStore;
import io.quorate.kv.Lock;
import io.quorate.kv.Range;
import io.quorate.kv.Rewind;
import io.quorate.kv.Watch;
import io.quorate.scratch.FreePorts;
import io.quorate.tuples.Loan;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No number that a client remembers comes again after a restore, or after a second one from the same backup. */
class RestoredNumbersTest {
    private static final Duration PATIENT = Duration.ofMinutes(1);
    private static final Duration HOUR = Duration.ofHours(1);

    @TempDir
    Path scratch;

    private interface Work {
        void with(Client client, Administrator administrator) throws Exception;
    }

    /** Runs a cluster of one replica, which is new if there is no backup, and does each piece of work in a run of its own. */
    private void run(String name, Path backup, Supplier<Service> services, Work... pieces) throws Exception {
        Path home = scratch.resolve(name);
        Cluster.Builder builder =
                Cluster.builder().replica(0, "127.0.0.1", FreePorts.next()).set("http.listen", "off");
        (backup == null ? builder : builder.restore(backup, Progress.NONE))
                .build()
                .writeTo(home);
        for (Work work : pieces) {
            try (Replica replica = Replica.start(home.resolve("replica-0"), services.get());
                    Client client = Client.connect(home.resolve("client"));
                    Administrator administrator = Client.builder()
                            .directory(home.resolve("admin"))
                            .timeout(PATIENT)
                            .administer()) {
                work.with(client.withTimeout(PATIENT), administrator);
            }
        }
    }

    @Test
    void theStoresRevisionsTokensAndLeasesOnlyGrowAndAWatchNeverMissesSilently() throws Exception {
        Path backup = scratch.resolve("backup");
        List<Long> revisions = new ArrayList<>();
        List<Long> leases = new ArrayList<>();
        Work write = (client, administrator) -> {
            KeyValueClient store = new KeyValueClient(client);
            assertThat(store.status().revision())
                    .isGreaterThanOrEqualTo(revisions.isEmpty() ? 1 : Collections.max(revisions));
            for (int i = 0; i < 6; i++) {
                revisions.add(store.put("key" + i, "value"));
            }
            try (Lock lock = store.lock("lock", HOUR)) {
                revisions.add(lock.token());
                leases.add(lock.lease().id());
            }
        };
        Work backUp = (client, administrator) -> {
            new KeyValueAdministrator(administrator).setRetention(HOUR);
            new KeyValueClient(client).put("kept", "first");
            administrator.backup(backup, "", Progress.NONE);
        };
        run("old", null, KeyValueStore::new, backUp, write);

        for (String name : List.of("first", "second")) {
            List<Long> lost = List.copyOf(revisions);
            Work resume = (client, administrator) -> {
                KeyValueClient store = new KeyValueClient(client);
                for (long seen : lost) {
                    assertThatThrownBy(store.watch(Range.all(), seen + 1)::next)
                            .isInstanceOf(HistoryGoneException.class);
                    assertThatThrownBy(() -> store.snapshot(seen)).isInstanceOf(HistoryGoneException.class);
                }
                try (Watch watch = store.watch(Range.all(), 1)) {
                    assertThat(watch.next().keyText()).isEqualTo("kept");
                    assertThat(watch.next().revision()).isEqualTo(revisions.get(lost.size()));
                }
                administrator.backup(scratch.resolve(name + ".backup"), "", Progress.NONE);
            };
            run(name, backup, KeyValueStore::new, write, resume);
        }
        // Its snapshot holds a skip already, and its history reaches back past both.
        run("third", scratch.resolve("first.backup"), KeyValueStore::new, write, (client, administrator) -> {
            KeyValueClient store = new KeyValueClient(client);
            store.run(Rewind.of(Range.all(), 1));
            assertThat(store.scan(Range.all())).extracting(Entry::keyText).containsExactly("kept");
        });
        assertThat(revisions).isSorted().doesNotHaveDuplicates();
        assertThat(leases).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void theNumbersOfTuplesAndLoansOnlyGrow() throws Exception {
        Path backup = scratch.resolve("backup");
        List<Long> numbers = new ArrayList<>();
        Work use = (client, administrator) -> {
            TupleSpace space = new TupleSpace(client);
            numbers.add(space.out(Tuple.of("job")));
            try (Loan loan = space.borrow(Pattern.of("job"), HOUR, PATIENT).orElseThrow()) {
                numbers.add(loan.number());
            }
        };
        run(
                "old",
                null,
                TupleSpaceService::new,
                use,
                (client, administrator) -> administrator.backup(backup, "", Progress.NONE),
                use);
        run("first", backup, TupleSpaceService::new, use, use);
        run("second", backup, TupleSpaceService::new, use);
        assertThat(numbers).isSorted().doesNotHaveDuplicates();
    }
}
