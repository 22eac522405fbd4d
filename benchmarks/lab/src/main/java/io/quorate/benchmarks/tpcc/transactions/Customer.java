package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccRandom;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The customer that a transaction concerns. It is identified by last name if one is given, and otherwise by number. */
record Customer(
        int warehouse, int district, int number, @Nullable String lastName) {
    static Customer draw(TpccRandom random, int warehouse, int district) {
        return random.percent(60)
                ? new Customer(warehouse, district, 0, random.wantedLastName())
                : new Customer(warehouse, district, random.customer(), null);
    }

    /**
     * Returns the customer's number. Among customers with the same last name, it takes the middle one in the order of
     * their first names.
     */
    int find(TpccConnection session) throws SQLException {
        if (lastName == null) {
            return number;
        }
        List<TpccRow> namesakes = session.query(
                "SELECT c_id FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_last = ? ORDER BY c_first",
                warehouse,
                district,
                lastName);
        if (namesakes.isEmpty()) {
            throw new SQLException("No row was found for " + this);
        }
        return namesakes.get((namesakes.size() - 1) / 2).integer(1);
    }
}
