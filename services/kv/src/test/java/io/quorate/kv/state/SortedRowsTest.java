package io.quorate.kv.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvRowFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SortedRowsTest {
    @Property(seed = "3", tries = 10)
    void behavesAsATreeWhileLeavesSplitAndMerge(@ForAll long seed) {
        compareWithATree(seed, SortedRowsTest::key);
    }

    @Property(seed = "3", tries = 10)
    void alsoWithKeysSoLongThatALeafsFloorFollowsItsFirstRow(@ForAll long seed) {
        compareWithATree(
                seed, number -> ByteBuffer.allocate(100).putInt(50, number).array());
    }

    private static void compareWithATree(long seed, IntFunction<byte[]> keys) {
        Random random = new Random(seed);
        SortedRows rows = new SortedRows();
        NavigableMap<byte[], byte[]> tree = new TreeMap<>(Arrays::compareUnsigned);
        for (int phase = 0; phase < 40; phase++) {
            int first = random.nextInt(2000);
            int putsInTen = random.nextInt(3) * 5;
            int stride = new int[] {1, -1, 37}[random.nextInt(3)];
            for (int i = random.nextInt(2500); i > 0; i--) {
                byte[] key = keys.apply(Math.floorMod(first + i * stride, 2000));
                byte[] row = KvRowFormat.of(key, key, 0, 1, 0, key);
                assertThat(rows.get(key)).isSameAs(tree.get(key));
                if (random.nextInt(10) < putsInTen) {
                    assertThat(rows.put(key, row)).isSameAs(tree.put(key, row));
                } else {
                    assertThat(rows.remove(key)).isSameAs(tree.remove(key));
                }
            }
            KeySpan span = new KeySpan(keys.apply(first / 2), keys.apply(first + 300));
            NavigableMap<byte[], byte[]> part = tree.subMap(span.from(), true, span.to(), false);
            assertThat(rows.count(span)).isEqualTo(part.size());
            assertThat(list(rows.walk(span, true)))
                    .isEqualTo(List.copyOf(part.descendingMap().values()));
            assertThat(list(rows.walk(KeySpan.ALL, false)))
                    .hasSize((int) rows.size())
                    .isEqualTo(List.copyOf(tree.values()));
        }
    }

    private static List<byte[]> list(SortedRowIterator iterator) {
        return Stream.generate(iterator::next).takeWhile(Objects::nonNull).toList();
    }

    private static byte[] key(int number) {
        // Keys of several lengths, some of which differ only past their hints, or by zeros at their end.
        byte[] key = ByteBuffer.allocate(16)
                .putInt(number / 16)
                .put(14, (byte) (number % 16 / 8 * 200))
                .array();
        return number % 16 < 8
                ? Arrays.copyOf(key, 4 + number % 8)
                : ByteBuffer.wrap(key).put(15, (byte) (number % 8)).array();
    }
}
