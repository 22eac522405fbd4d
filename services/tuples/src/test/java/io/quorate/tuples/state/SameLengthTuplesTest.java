package io.quorate.tuples.state;

import static io.quorate.tuples.wire.TupleFields.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleOperation;
import io.quorate.tuples.wire.TupleRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SameLengthTuplesTest {
    private final FieldHasher hasher = new FieldHasher(new Random(1));
    private final StoredSpace space = new StoredSpace("s", hasher);
    private final SameLengthTuples table = new SameLengthTuples(3, hasher);
    private long numbers;

    private StoredTuple add(Object... fields) {
        StoredTuple row = new StoredTuple(
                space,
                ++numbers,
                TupleFields.encode(List.of(fields), false),
                AllowList.EVERYONE,
                AllowList.EVERYONE,
                0,
                0);
        table.add(row);
        return row;
    }

    private int lookedAt(Object... pattern) {
        return table.search(TupleFields.encode(List.of(pattern), true), 0, 1, row -> false);
    }

    @Test
    void aSearchOnAnyFieldsLooksAtFewRows() {
        for (int i = 0; i < 10_000; i++) {
            add(i % 2, (i + 1) % 2, i);
        }
        assertThat(lookedAt(ANY, ANY, 9999)).isEqualTo(1);
        assertThat(lookedAt(1, ANY, ANY)).isEqualTo(1);
        assertThat(lookedAt(2, 0, ANY)).isZero();

        // Each of these fields is in half of the rows, and no row has both.
        assertThat(lookedAt(0, 0, ANY) + lookedAt(0, 0, ANY)).isEqualTo(10_000);
        assertThat(lookedAt(0, 0, ANY)).isZero();
        add(0, 0, 0);
        assertThat(lookedAt(0, 0, ANY)).isEqualTo(1);
    }

    @Test
    void searchesAgreeWithAListWhileItGrowsAndShrinks() {
        Random random = new Random(1);
        List<StoredTuple> rows = new ArrayList<>();
        long[] mark = {0};
        for (int step = 0; step < 24_000; step++) {
            if (rows.isEmpty() || random.nextInt(100) < (step / 4000 % 2 == 0 ? 75 : 24)) {
                rows.add(add(random.nextInt(3), random.nextInt(10), random.nextInt(3000)));
            } else {
                table.remove(rows.remove(random.nextInt(rows.size())));
            }
            if (step % 20 == 0) {
                List<Object> wanted =
                        new ArrayList<>(List.of(random.nextInt(3), random.nextInt(10), random.nextInt(3000)));
                wanted.replaceAll(field -> random.nextBoolean() ? ANY : field);
                byte[] pattern = TupleFields.encode(wanted, true);
                List<StoredTuple> found = new ArrayList<>();
                // The mark is left by a search for another pattern, and its row may go.
                long after = random.nextBoolean() ? 0 : mark[0];
                table.search(pattern, after, 1, found::add);
                table.search(pattern, 1 + random.nextLong(numbers), 1, row -> {
                    mark[0] = row.number;
                    return false;
                });
                assertThat(found)
                        .isEqualTo(rows.stream()
                                .filter(row -> row.number > after && TupleFields.matches(pattern, row.fields))
                                .toList());
            }
        }
    }

    @Test
    void aNewRowFindsOnlyTheWaitersThatItMatches() {
        for (int i = 1; i <= 1000; i++) {
            TupleOperation op = TupleOperation.search(
                    TupleOperation.Kind.TAKE, TupleFields.encode(List.of("job", i, ANY), true), 1);
            space.waiting.add(new TupleWaiter(
                    i, 1, space, new TupleCaller("ada", 1, false), new TupleRequest.Await("s", i, 1, op)));
        }
        assertThat(space.waiting.groupsFor(add("job", 7, "x")))
                .singleElement()
                .satisfies(group -> assertThat(group.queues.get(1)).containsOnlyKeys(7L));
        StoredTuple secret = new StoredTuple(
                space,
                1,
                TupleFields.encode(List.of("job", 7, "x"), false),
                AllowList.of("bob"),
                AllowList.of("bob"),
                0,
                0);
        assertThat(space.waiting.groupsFor(secret)).isEmpty();
    }

    @Test
    void aPageDoesNotPassThoseBeforeIt() {
        List<StoredTuple> rows = IntStream.range(0, 10_000)
                .mapToObj(i -> add(i % 2, 0, i))
                .filter(row -> row.number % 2 == 1)
                .toList();
        byte[] pattern = TupleFields.encode(List.of(0, ANY, ANY), true);
        List<StoredTuple> found = new ArrayList<>();
        int seen = 0;
        for (int page = 0; page <= 50; page++) {
            long after = page == 0 ? 0 : found.get(found.size() - 1).number;
            seen += table.search(pattern, after, 1, row -> found.add(row) && found.size() % 100 > 0);
        }
        assertThat(found).isEqualTo(rows);
        assertThat(seen).isLessThan(5200);
    }
}
