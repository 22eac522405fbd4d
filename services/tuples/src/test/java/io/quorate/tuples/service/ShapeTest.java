package io.quorate.tuples.service;

import static io.quorate.tuples.wire.Fields.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Op;
import io.quorate.tuples.wire.Request;
import io.quorate.tuples.wire.Who;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShapeTest {
    private final Hashes hashes = new Hashes(new Random(1));
    private final Space space = new Space("s", hashes);
    private final Shape shape = new Shape(3, hashes);
    private long numbers;

    private Row add(Object... fields) {
        Row row = new Row(space, ++numbers, Fields.encode(List.of(fields), false), Who.EVERYONE, Who.EVERYONE, 0, 0);
        shape.add(row);
        return row;
    }

    private int lookedAt(Object... pattern) {
        return shape.search(Fields.encode(List.of(pattern), true), 0, 1, row -> false);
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
        List<Row> rows = new ArrayList<>();
        long[] mark = {0};
        for (int step = 0; step < 24_000; step++) {
            if (rows.isEmpty() || random.nextInt(100) < (step / 4000 % 2 == 0 ? 75 : 24)) {
                rows.add(add(random.nextInt(3), random.nextInt(10), random.nextInt(3000)));
            } else {
                shape.remove(rows.remove(random.nextInt(rows.size())));
            }
            if (step % 20 == 0) {
                List<Object> wanted =
                        new ArrayList<>(List.of(random.nextInt(3), random.nextInt(10), random.nextInt(3000)));
                wanted.replaceAll(field -> random.nextBoolean() ? ANY : field);
                byte[] pattern = Fields.encode(wanted, true);
                List<Row> found = new ArrayList<>();
                // The mark is left by a search for another pattern, and its row may go.
                long after = random.nextBoolean() ? 0 : mark[0];
                shape.search(pattern, after, 1, found::add);
                shape.search(pattern, 1 + random.nextLong(numbers), 1, row -> {
                    mark[0] = row.number;
                    return false;
                });
                assertThat(found)
                        .isEqualTo(rows.stream()
                                .filter(row -> row.number > after && Fields.matches(pattern, row.fields))
                                .toList());
            }
        }
    }

    @Test
    void aNewRowFindsOnlyTheWaitersThatItMatches() {
        for (int i = 1; i <= 1000; i++) {
            Op op = Op.search(Op.Kind.TAKE, Fields.encode(List.of("job", i, ANY), true), 1);
            space.waiting.add(new Waiter(i, 1, space, new Caller("ada", 1, false), new Request.Await("s", i, 1, op)));
        }
        assertThat(space.waiting.linesFor(add("job", 7, "x")))
                .singleElement()
                .satisfies(line -> assertThat(line.queues.get(1)).containsOnlyKeys(7L));
        Row secret =
                new Row(space, 1, Fields.encode(List.of("job", 7, "x"), false), Who.of("bob"), Who.of("bob"), 0, 0);
        assertThat(space.waiting.linesFor(secret)).isEmpty();
    }

    @Test
    void aPageDoesNotPassThoseBeforeIt() {
        List<Row> rows = IntStream.range(0, 10_000)
                .mapToObj(i -> add(i % 2, 0, i))
                .filter(row -> row.number % 2 == 1)
                .toList();
        byte[] pattern = Fields.encode(List.of(0, ANY, ANY), true);
        List<Row> found = new ArrayList<>();
        int seen = 0;
        for (int page = 0; page <= 50; page++) {
            long after = page == 0 ? 0 : found.get(found.size() - 1).number;
            seen += shape.search(pattern, after, 1, row -> found.add(row) && found.size() % 100 > 0);
        }
        assertThat(found).isEqualTo(rows);
        assertThat(seen).isLessThan(5200);
    }
}
