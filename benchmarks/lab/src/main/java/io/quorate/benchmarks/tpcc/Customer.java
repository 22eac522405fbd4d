package io.quorate.benchmarks.tpcc;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A customer as a terminal names one: by last name if there is one, else by number. */
record Customer(
        int warehouse, int district, int number, @Nullable String lastName) {
    static Customer draw(Dice dice, int warehouse, int district) {
        return dice.percent(60)
                ? new Customer(warehouse, district, 0, dice.wantedLastName())
                : new Customer(warehouse, district, dice.customer(), null);
    }

    /** The number; of namesakes, that of the middle one by first name. */
    int find(Session session) throws SQLException {
        if (lastName == null) {
            return number;
        }
        List<Row> namesakes = session.query(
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
