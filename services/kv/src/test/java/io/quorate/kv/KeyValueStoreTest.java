package io.quorate.kv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.Client;
import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.ServiceException;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvLimits;
import io.quorate.kv.wire.KvRequest;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyValueStoreTest {
    private static final byte[] KEY = {'k'};

    private final KvTestStore store = new KvTestStore();
    private final KeyValueClient client = store.client("ann");

    /** A store with something in every section of its snapshot. */
    static KvTestStore lived(long seed) {
        KvTestStore store = new KvTestStore();
        Random random = new Random(seed);
        KeyValueClient client = store.client("ann");
        store.administrator.setRecentBytes(0);
        store.administrator.setAccess("bob", Access.none().read("1"));
        for (int i = 0; i < 12; i++) {
            client.put(Integer.toString(random.nextInt(14)), "7");
        }
        client.once("first").run(Operation.put("leased", "", client.grantLease(Duration.ofHours(1))));
        client.delete(Range.prefix("1"));
        client.watch(Range.prefix("w"));
        return store;
    }

    @Property(seed = "7", tries = 2000)
    void aDamagedRequestRunsOrFailsCleanlyWithoutChangingAnything(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        KvTestStore lived = lived(seed);
        byte[] request = KvSampleRequests.any(random).encode();
        request[random.nextInt(request.length)] = (byte) random.nextInt();
        request = Arrays.copyOf(request, random.nextBoolean() ? request.length : random.nextInt(request.length + 3));
        byte[] before = lived.cluster.snapshot();
        var call = lived.cluster.client("ann").submit(request);
        if (call.isCompletedExceptionally()) {
            assertThat(catchThrowable(call::join).getCause())
                    .isInstanceOf(QuorateException.class)
                    .hasMessageNotContaining("java.");
            assertThat(lived.cluster.snapshot()).isEqualTo(before);
        }
        restore(lived.cluster.snapshot());
    }

    @Test
    void aSnapshotWithAnyByteChangedIsRefusedOrIsWrittenAgainExactly() throws IOException {
        byte[] good = lived(1).cluster.snapshot();
        int refused = 0;
        for (int i = 0; i < good.length; i++) {
            byte[] cut = Arrays.copyOf(good, i);
            assertThatThrownBy(() -> restore(cut)).isInstanceOf(IOException.class);
            for (int bit : new int[] {1, 0x80}) {
                byte[] damaged = good.clone();
                damaged[i] ^= (byte) bit;
                try {
                    // A changed length may end the snapshot early.
                    assertThat(damaged).as("byte %d", i).startsWith(restore(damaged));
                } catch (IOException e) {
                    refused++;
                }
            }
        }
        assertThat(refused).isPositive();
        assertThatThrownBy(() -> restore(ByteBuffer.wrap(good).putInt(4, 9).array()))
                .hasMessageContaining("format version 9");
    }

    @Test
    void anUnknownRequestVersionIsRefusedByNumber() {
        assertThatThrownBy(() -> store.cluster.client("ann").invoke(new byte[] {9, 1}))
                .hasMessageContaining("format version is 9");
    }

    @Test
    void aQueryCannotWrite() {
        Client raw = store.cluster.client("ann");
        assertThatThrownBy(() -> raw.query(Transaction.when()
                        .otherwise(Operation.add(KEY, 1))
                        .request()
                        .encode()))
                .hasMessageContaining("A query cannot change");
    }

    @Test
    void aCounterNeverOverflowsAndHasOnlyAsciiDigits() {
        client.add(KEY, Long.MIN_VALUE);
        assertThatThrownBy(() -> client.add(KEY, -1)).hasMessageContaining("64 bits");
        assertThat(client.add(KEY, 1)).isEqualTo(Long.MIN_VALUE + 1);
        client.put("k", "\u0663");
        assertThatThrownBy(() -> client.add(KEY, 1)).hasMessageContaining("not a whole decimal number");
    }

    @Test
    void argumentsOutOfRangeAreRefusedBeforeTheyAreSent() {
        assertThatThrownBy(() -> client.put("\uD83D\uDC00\uD83D", "v")).hasMessageContaining("surrogate");
        client.put("\uD83D\uDC00", "a whole pair");
        assertThatThrownBy(() -> client.put("", "v")).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> client.get(new byte[KvLimits.KEY_BYTES + 1]))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> client.grantLease(Duration.ofSeconds(Long.MAX_VALUE)))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void theLongestKeysCanBePagedPastAndWatched() throws InterruptedException {
        Watch watch = client.watch(Range.key(new byte[KvLimits.KEY_BYTES]));
        for (int i = 0; i < 40; i++) {
            client.put(ByteBuffer.allocate(KvLimits.KEY_BYTES).put((byte) i).array(), KEY);
        }
        assertThat(client.scan(Range.all())).hasSize(40);
        assertThat(KvTestStore.drain(watch)).hasSize(1);
    }

    @Test
    void updatesCannotGrowARecordUntilItIsUnreadable() {
        byte[] half = new byte[8 << 20];
        client.put(KEY, Records.encode(Map.of("a", half)));
        assertThatThrownBy(() -> client.update(KEY, Map.of("b", half))).isInstanceOf(ServiceException.class);
        assertThat(Records.decode(client.get(KEY).orElseThrow())).containsOnlyKeys("a");
    }

    @Test
    void aTransactionThatWouldReadOrChangeTooMuchDoesNothing() {
        client.put(KEY, new byte[8 << 20]);
        assertThatThrownBy(() ->
                        client.run(Transaction.of(Operation.put("a", ""), Operation.get(KEY), Operation.get(KEY))))
                .isInstanceOf(RefusedException.class);
        assertThat(client.get("a")).isEmpty();
        KvRetentionTest.fill(client, KvLimits.ENTRIES + 1, "");
        assertThatThrownBy(() -> client.run(Operation.delete(Range.prefix("key/"))))
                .isInstanceOf(RefusedException.class);
        assertThat(client.delete(Range.prefix("key/"))).isEqualTo(KvLimits.ENTRIES + 1);
    }

    @Test
    void valuesOfEverySizeSurviveASnapshotAndPagesStayBounded() {
        Random random = new Random(1);
        List<byte[]> values = new ArrayList<>();
        for (int size : new int[] {0, 65_498, 65_499, 65_500, 1 << 20, (3 << 20) + 1, 5, 600_000, 600_000}) {
            values.add(new byte[size]);
            random.nextBytes(values.get(values.size() - 1));
            client.put(new byte[] {(byte) values.size()}, values.get(values.size() - 1));
        }
        store.cluster.restart();
        assertThat(client.scan(Range.all())).map(Entry::value).containsExactlyElementsOf(values);
        KvRequest lastTwo = new KvRequest.Scan(KeySpan.ALL, true, KvRequest.NOW, 100, KvLimits.PAGE_BYTES);
        assertThat(store.cluster.client("ann").query(lastTwo.encode()).length).isLessThan(KvLimits.PAGE_BYTES);
    }

    @Test
    void aFullStoreRefusesGrowthAndStillReadsShrinksAndDeletes() {
        client.put("a", "x".repeat(1000));
        client.put("b", "x".repeat(1000));
        store.administrator.setQuota(100);
        assertThatThrownBy(() ->
                        client.run(Transaction.of(Operation.put("a", ""), Operation.put("c", "x".repeat(2000)))))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("quota");
        try (Snapshot snapshot = client.snapshot()) {
            assertThat(snapshot.scan(Range.all()))
                    .map(entry -> entry.value().length)
                    .containsExactly(1000, 1000);
        }
        client.put("a", "shorter");
        assertThat(client.delete(Range.all())).isEqualTo(2);
        assertThat(client.status().bytes()).isZero();
        client.put("c", "fits");
    }

    @Test
    void anIdempotencyKeyBelongsToOneIdentityAndOneRequestForItsPeriod() {
        assertThat(client.once("pay").add("n", 5)).isEqualTo(5);
        assertThat(store.client("bob").once("pay").add("n", 5)).isEqualTo(10);
        store.cluster.advance(Duration.ofDays(1).minusMillis(1));
        store.cluster.restart();
        assertThat(store.client("ann").once("pay").add("n", 5)).isEqualTo(5);
        assertThatThrownBy(() -> client.once("pay").add("n", 6)).hasMessageContaining("different request");
        store.cluster.advance(Duration.ofMillis(1));
        assertThat(client.once("pay").add("n", 5)).isEqualTo(15);
    }

    @Test
    void aRangeDeleteOfSeveralStepsIsRepeatedWithoutDeletingAgain() {
        KvRetentionTest.fill(client, 20_000, "");
        assertThat(client.once("sweep").delete(Range.all())).isEqualTo(20_000);
        client.put("key/new", "");
        assertThat(client.once("sweep").delete(Range.all())).isEqualTo(20_000);
        assertThat(client.count(Range.all())).isOne();
    }

    @Test
    void anIdentityWhoseIdempotencyKeysAreFullLosesNoneAndHindersNobody() {
        client.put(KEY, new byte[8 << 20]);
        Transaction large = Transaction.of(Operation.add("n", 1), Operation.get(KEY));
        IntStream.range(0, 8).forEach(i -> client.once("key " + i).run(large));
        assertThatThrownBy(() -> client.once("one more").add("n", 1)).isInstanceOf(RefusedException.class);
        client.once("key 0").run(large);
        assertThat(store.client("bob").once("one more").add("n", 1)).isEqualTo(9);
        store.cluster.advance(Duration.ofDays(1));
        assertThat(client.once("one more").add("n", 1)).isEqualTo(10);
    }

    @Test
    void aLeaseHasNoMoreKeysThanItsEndCanDeleteAtOnce() {
        long lease = client.grantLease(Duration.ofSeconds(1));
        IntStream.range(0, KvLimits.LEASE_KEYS).forEach(i -> client.run(Operation.put("key/" + i, "", lease)));
        assertThatThrownBy(() -> client.run(Operation.put("more", "", lease))).isInstanceOf(RefusedException.class);
        long revision = client.run(Operation.put("key/0", "again", lease));
        store.cluster.advance(Duration.ofSeconds(1));
        assertThat(client.status().keys()).isZero();
        assertThat(client.status().revision()).isEqualTo(revision + 1);
    }

    @Test
    void theMapViewIsAConcurrentMapOfItsPrefix() {
        client.put("other", "x");
        var map = client.asMap("m/");
        assertThat(map.put("a", "1")).isNull();
        assertThat(map.putIfAbsent("a", "2")).isEqualTo("1");
        assertThat(map.replace("b", "2")).isNull();
        assertThat(map.merge("a", "0", String::concat)).isEqualTo("10");
        assertThat(map.remove("a", "1")).isFalse();
        client.put("m/binary".getBytes(UTF_8), new byte[] {-1});
        assertThat(map.compute("binary", (key, value) -> "text")).isEqualTo("text");
        assertThat(map).isEqualTo(Map.of("a", "10", "binary", "text"));
        assertThat(map.keySet().stream()
                        .filter(key -> map.put("c", "grown") == null)
                        .toList())
                .containsExactly("a");
        map.entrySet().iterator().next().setValue("set");
        map.values().removeIf("text"::equals);
        assertThat(map.remove("a")).isEqualTo("set");
        assertThatThrownBy(() -> map.put(null, "")).isInstanceOf(NullPointerException.class);
        map.clear();
        assertThat(client.scan(Range.all())).map(Entry::keyText).containsExactly("other");
    }

    /** Gives the restored store's own snapshot. */
    private static byte[] restore(byte[] snapshot) throws IOException {
        KeyValueStore copy = new KeyValueStore();
        copy.restore(new ByteArrayInputStream(snapshot));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        copy.snapshot(out);
        return out.toByteArray();
    }
}
