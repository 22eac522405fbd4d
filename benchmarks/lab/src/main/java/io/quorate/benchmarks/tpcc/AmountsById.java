package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.tpcc.data.TpccRow;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decimal totals by id, for comparing the contents of two tables. An id to which nothing was added has a total of zero.
 */
final class AmountsById {
    private final Map<Integer, BigDecimal> amounts = new HashMap<>();

    /** Sums one column of the rows, by the id in their first column. */
    static AmountsById of(List<TpccRow> rows, int column) {
        return new AmountsById().plus(rows, column);
    }

    AmountsById plus(List<TpccRow> rows, int column) {
        AmountsById sum = new AmountsById();
        sum.amounts.putAll(amounts);
        rows.forEach(row -> sum.add(row.integer(1), row.decimal(column)));
        return sum;
    }

    void add(int id, BigDecimal amount) {
        amounts.merge(id, amount, BigDecimal::add);
    }

    BigDecimal get(int id) {
        return amounts.getOrDefault(id, BigDecimal.ZERO);
    }

    Optional<Integer> firstDifference(AmountsById other) {
        return Stream.concat(amounts.keySet().stream(), other.amounts.keySet().stream())
                .filter(id -> get(id).compareTo(other.get(id)) != 0)
                .min(Comparator.naturalOrder());
    }
}
