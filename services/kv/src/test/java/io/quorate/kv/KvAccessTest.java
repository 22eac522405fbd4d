package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class KvAccessTest {
    private final KvTestStore store = new KvTestStore();
    private final KeyValueClient owner = store.client("client");
    private final KeyValueClient ann = store.client("ann");

    /** Every way to learn something about a key. */
    private static List<Consumer<KeyValueClient>> reads(String key) {
        Range range = Range.prefix(key);
        return List.of(
                client -> client.get(key),
                client -> client.count(range),
                client -> client.scan(range.reversed()).forEach(Entry::key),
                client -> client.run(Operation.scan(range, 0)),
                client -> client.history(key).forEach(Entry::key),
                client -> client.leader(key + "-job"),
                client -> client.run(Transaction.when(Condition.exists(key))),
                client -> client.run(Transaction.of().otherwise(Operation.get(key))),
                client -> client.once(key).run(Transaction.of(Operation.put("own/x", ""), Operation.get(key))),
                client -> {
                    try (Snapshot past = client.snapshot(0)) {
                        past.count(range);
                    }
                },
                client -> {
                    try (Watch watch = client.watch(range, 1)) {
                        watch.poll(Duration.ZERO);
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                });
    }

    private static List<Consumer<KeyValueClient>> writes(String key) {
        Range range = Range.prefix(key);
        return List.of(
                client -> client.delete(key),
                client -> client.update(key.getBytes(UTF_8), Map.of()),
                client -> client.add(key, 1),
                client -> client.once("put " + key).put(key, ""),
                client -> client.delete(range),
                client -> client.run(Operation.delete(range)),
                client -> client.run(Transaction.of().otherwise(Operation.put(key, ""))),
                client -> client.run(Rewind.of(range, 0).dryRun()),
                client -> client.run(Rewind.of(range, 0).by("client")));
    }

    @Test
    void everyReadAndWriteNeedsItsPrefix() {
        store.administrator.setRetention(Duration.ofHours(1));
        store.administrator.setAccess("ann", Access.none().read("shared/").write("own/"));
        store.cluster.restart();
        Stream.of(reads("own/a"), writes("own/a"), reads("shared/a"))
                .flatMap(List::stream)
                .forEach(call -> call.accept(ann));
        Stream.of(reads("secret"), writes("secret")).flatMap(List::stream).forEach(call -> call.accept(owner));
        Stream.of(reads("secret"), reads("own"), reads("own0"), writes("own"), writes("shared/a"))
                .flatMap(List::stream)
                .forEach(call -> assertDenied(() -> call.accept(ann)));
        assertDenied(() -> ann.count(Range.all().from("own/")));
        assertDenied(() -> ann.count(Range.all().from("own/").before("own0\0")));
        assertThat(ann.count(Range.all().from("own/y").before("own0"))).isZero();
    }

    @Test
    void narrowingEndsAWaitingWatchAndHidesAKeptResult() throws InterruptedException {
        Watch watch = ann.watch(Range.key("n"));
        assertThat(ann.once("first").add("m", 1)).isOne();
        store.administrator.setAccess(Access.OTHERS, Access.none().write("other/"));
        store.administrator.setAccess("client", Access.none().write(""));
        owner.put("n", "secret");
        assertDenied(watch::next);
        assertDenied(() -> ann.once("first").add("m", 1));
    }

    @Test
    void leasesAreTheirOwnersAloneAndNeedSomeRight() {
        long lease = owner.grantLease(Duration.ofHours(1));
        assertDenied(() -> ann.renewLease(lease));
        assertDenied(() -> ann.revokeLease(lease));
        assertDenied(() -> ann.run(Operation.put("a", "", lease)));
        store.administrator.setAccess("ann", Access.none());
        assertDenied(() -> ann.grantLease(Duration.ofHours(1)));
        assertDenied(ann::status);
        store.administrator.resetAccess("ann");
        ann.put("a", "");
    }

    @Test
    void anIdentityWithAllItsLeasesTakenCanStillExportAndTheAdministratorEndsThem() {
        long others = owner.grantLease(Duration.ofDays(1));
        assertThatThrownBy(() -> IntStream.range(0, 50_001).forEach(i -> ann.grantLease(Duration.ofDays(1))))
                .isInstanceOf(RefusedException.class);
        ann.snapshot().close();
        assertThat(store.administrator.revokeLeases("ann")).isEqualTo(50_000);
        assertThat(owner.renewLease(others)).isTrue();
    }

    @Test
    void onlyTheAdministratorHasTheRulesAndOnlyAReaderOfEverythingABackup() {
        KeyValueAdministrator pretender = new KeyValueAdministrator(store.cluster.client("client")::invoke);
        assertDenied(() -> pretender.setRetention(Duration.ZERO));
        assertDenied(() -> pretender.resetAccess("ann"));
        assertDenied(pretender::access);
        assertDenied(() -> pretender.revokeLeases("ann"));
        IntStream.range(0, 100)
                .forEach(i ->
                        store.administrator.setAccess("app" + i, Access.none().write("app" + i)));
        store.administrator.setAccess("auditor", Access.none().read(""));
        assertThat(store.administrator.access()).hasSize(102);
        assertThat(Stream.of("client", "app7", "auditor").filter(store.cluster.service()::mayBackUp))
                .containsExactly("client", "auditor");
    }

    private static void assertDenied(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(DeniedException.class);
    }
}
