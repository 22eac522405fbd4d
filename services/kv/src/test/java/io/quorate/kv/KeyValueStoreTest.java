package io.quorate.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.RefusedException;
import io.quorate.ServiceException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class KeyValueStoreTest {
    private static final byte[] KEY = {'k'};

    private final DirectStore direct = new DirectStore();
    private final KeyValueClient client = direct.client;

    @Property(seed = "7", tries = 3000)
    void aDamagedRequestRunsOrFailsCleanlyWithoutChangingAnything(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        byte[] fields = Records.encode(Map.of("name", KEY));
        DirectStore fresh = new DirectStore();
        fresh.client.put(KEY, fields);
        List<Request> requests = List.of(
                new Request.Put(List.of(new Entry(KEY, KEY), new Entry(fields, KEY))),
                new Request.Delete(KEY),
                new Request.Add(KEY, 1),
                new Request.Update(KEY, fields),
                new Request.Get(KEY),
                new Request.Scan(KEY, KEY, 1, 1),
                new Request.Probe(3));
        byte[] request = requests.get(random.nextInt(requests.size())).encode();
        request[random.nextInt(request.length)] = (byte) random.nextInt();
        request = Arrays.copyOf(request, random.nextBoolean() ? request.length : random.nextInt(request.length + 3));
        byte[] before = fresh.snapshot();
        try {
            fresh.execute(request);
        } catch (ServiceException e) {
            assertThat(fresh.snapshot()).isEqualTo(before);
        }
    }

    @Test
    void anUnknownRequestVersionIsRefusedByNumber() {
        assertThatThrownBy(() -> direct.execute(new byte[] {9, 1})).hasMessageContaining("format version is 9");
    }

    @Test
    void aQueryCannotWrite() {
        assertThatThrownBy(() -> direct.query(new Request.Add(KEY, 1).encode())).isInstanceOf(ServiceException.class);
        assertThat(client.get(KEY)).isEmpty();
    }

    @Test
    void aCounterNeverOverflows() {
        client.add(KEY, Long.MIN_VALUE);
        assertThatThrownBy(() -> client.add(KEY, -1)).hasMessageContaining("64 bits");
        assertThat(client.add(KEY, 1)).isEqualTo(Long.MIN_VALUE + 1);
    }

    @Test
    void onlyAsciiDigitsMakeACounter() {
        client.put("k", "\u0663");
        assertThatThrownBy(() -> client.add(KEY, 1)).hasMessageContaining("not a whole decimal number");
    }

    @Test
    void keysOutOfRangeAreRefusedBeforeTheyAreSent() {
        assertThatThrownBy(() -> client.put("", "v")).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> client.get(new byte[Limits.KEY_BYTES + 1]))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void updatesCannotGrowARecordUntilItIsUnreadable() {
        byte[] half = new byte[8 << 20];
        client.put(KEY, Records.encode(Map.of("a", half)));
        assertThatThrownBy(() -> client.update(KEY, Map.of("b", half))).isInstanceOf(ServiceException.class);
        assertThat(Records.decode(client.get(KEY).orElseThrow())).containsOnlyKeys("a");
    }

    @Test
    void theLargestPutCanBeForeseenReadAndScanned() {
        KeyValueClient small = new DirectStore(1000).client;
        small.requireRoom(990);
        small.put(KEY, new byte[989]);
        assertThat(small.get(KEY).orElseThrow()).hasSize(989);
        assertThat(small.scan(KEY)).hasSize(1);
        assertThatThrownBy(() -> small.requireRoom(991)).isInstanceOf(RefusedException.class);
        assertThatThrownBy(() -> small.put(KEY, new byte[990])).isInstanceOf(RefusedException.class);
    }

    @Test
    void pagesAreBoundedInBytes() {
        for (int i = 0; i < 50; i++) {
            client.put(new byte[] {(byte) i}, new byte[100_000]);
        }
        assertThat(client.scan(new byte[0])).hasSize(50);
        assertThat(direct.largestReplyBytes).isLessThanOrEqualTo(Limits.PAGE_BYTES);
    }

    @Test
    void valuesOfEverySizeSurviveASnapshot() throws IOException {
        Random random = new Random(1);
        for (int size : new int[] {0, 65_526, 65_527, 65_528, 1 << 20, (3 << 20) + 1, 5}) {
            byte[] value = new byte[size];
            random.nextBytes(value);
            client.put(new byte[] {(byte) random.nextInt()}, value);
        }
        DirectStore copy = new DirectStore();
        copy.restore(direct.snapshot());
        assertThat(copy.client.scan(new byte[0])).hasSize(7).containsExactlyElementsOf(client.scan(new byte[0]));
    }

    @Test
    void aDamagedSnapshotIsRefusedAndAGoodOneStillRestores() throws IOException {
        client.put("a", "1");
        client.put("b", "2");
        byte[] good = direct.snapshot();
        for (int length = 0; length < good.length; length++) {
            byte[] cut = Arrays.copyOf(good, length);
            assertThatThrownBy(() -> direct.restore(cut)).isInstanceOf(IOException.class);
        }
        assertRefused(good, 4, 2, "format version 2");
        assertRefused(good, 16, Integer.MAX_VALUE, "key's length");
        assertRefused(good, 20, -1, "value's length");
        assertRefused(good, 20, Limits.VALUE_BYTES, "cut short");
        assertRefused(good, 24, 'c' << 24, "do not ascend");
        direct.restore(good);
        assertThat(direct.snapshot()).isEqualTo(good);
    }

    private void assertRefused(byte[] snapshot, int offset, int value, String reason) {
        byte[] damaged = ByteBuffer.wrap(snapshot.clone()).putInt(offset, value).array();
        assertThatThrownBy(() -> direct.restore(damaged))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }
}
