package io.quorate.benchmarks.tpcc;

import java.sql.SQLException;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks a database after a TPC-C run. It applies the twelve consistency conditions of clause 3.3.2, and checks that
 * the tables hold exactly the transactions that the terminals saw committed. Each query reads one table, and the
 * results are compared here. Nothing may write to the database meanwhile.
 */
final class Consistency {
    private final Session session;
    private final Scale scale;
    private final Map<String, String> violations = new LinkedHashMap<>();

    private Consistency(Session session, Scale scale) {
        this.session = session;
        this.scale = scale;
    }

    /**
     * Returns, for each condition that fails, its number or name and the first place where it fails.
     *
     * @param tally all transactions since the database was loaded
     */
    static Map<String, String> violations(Database database, Scale scale, Tally tally) throws SQLException {
        try (Session session = new Session(database)) {
            Consistency check = new Consistency(session, scale);
            check.takings();
            for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
                for (int district = 1; district <= Scale.DISTRICTS; district++) {
                    check.district(warehouse, district);
                }
            }
            check.commits("orders", tally.of(Kind.NEW_ORDER));
            check.commits("history", tally.of(Kind.PAYMENT));
            return check.violations;
        }
    }

    private void takings() throws SQLException {
        Sums warehouses = Sums.of(session.query("SELECT w_id, w_ytd FROM warehouse"), 2);
        compare(
                "1",
                "warehouse",
                warehouses,
                Sums.of(session.query("SELECT d_w_id, SUM(d_ytd) FROM district GROUP BY d_w_id"), 2));
        compare(
                "8",
                "warehouse",
                warehouses,
                Sums.of(session.query("SELECT h_w_id, SUM(h_amount) FROM history GROUP BY h_w_id"), 2));
        for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
            List<Row> districts = session.query("SELECT d_id, d_ytd FROM district WHERE d_w_id = ?", warehouse);
            List<Row> paid = session.query(
                    "SELECT h_d_id, SUM(h_amount) FROM history WHERE h_w_id = ? GROUP BY h_d_id", warehouse);
            compare("9", "warehouse " + warehouse + ", district", Sums.of(districts, 2), Sums.of(paid, 2));
        }
    }

    private void district(int warehouse, int district) throws SQLException {
        String place = "warehouse " + warehouse + ", district " + district;
        Object[] key = {warehouse, district};
        List<Row> orders = session.query(
                "SELECT o_id, o_c_id, o_ol_cnt, CASE WHEN o_carrier_id IS NULL THEN 1 ELSE 0 END FROM orders"
                        + " WHERE o_w_id = ? AND o_d_id = ?",
                key);
        List<Row> waiting = session.query("SELECT no_o_id, 1 FROM new_order WHERE no_w_id = ? AND no_d_id = ?", key);
        List<Row> lines = session.query(
                "SELECT ol_o_id, COUNT(*), COUNT(ol_delivery_d), SUM(CASE WHEN ol_delivery_d IS NULL THEN 0 ELSE ol_amount END)"
                        + " FROM order_line WHERE ol_w_id = ? AND ol_d_id = ? GROUP BY ol_o_id",
                key);
        List<Row> customers = session.query(
                "SELECT c_id, c_balance, c_ytd_payment, c_delivery_cnt FROM customer WHERE c_w_id = ? AND c_d_id = ?",
                key);
        List<Row> payments = session.query(
                "SELECT h_c_id, SUM(h_amount) FROM history WHERE h_c_w_id = ? AND h_c_d_id = ? GROUP BY h_c_id", key);
        int next = session.one("SELECT d_next_o_id FROM district WHERE d_w_id = ? AND d_id = ?", key)
                .integer(1);

        numbering(place, next, column(orders, 1), column(waiting, 1));
        orders(place, orders, waiting, lines);
        balances(place, customers, payments, billed(orders, lines));
        // The specification counts only the initially delivered orders here, which is true only until the first
        // delivery. So the customers' deliveries are added.
        compare(
                "11",
                place,
                orders.size() - waiting.size(),
                scale.deliveredOrders() + column(customers, 4).getSum());
    }

    private void numbering(String place, int next, IntSummaryStatistics orders, IntSummaryStatistics waiting) {
        compare("2", place, next - 1, orders.getMax());
        if (waiting.getCount() > 0) {
            compare("2", place, next - 1, waiting.getMax());
            compare("3", place, waiting.getMax() - waiting.getMin() + 1, waiting.getCount());
        }
    }

    private void orders(String place, List<Row> orders, List<Row> waiting, List<Row> lines) {
        Sums lineCounts = Sums.of(lines, 2);
        Sums delivered = new Sums();
        for (Row order : orders) {
            if (order.integer(4) == 0) {
                delivered.add(order.integer(1), lineCounts.get(order.integer(1)));
            }
        }
        compare("4", place, column(orders, 3).getSum(), column(lines, 2).getSum());
        compare("5", place + ", order", Sums.of(orders, 4), Sums.of(waiting, 2));
        compare("6", place + ", order", Sums.of(orders, 3), lineCounts);
        compare("7", place + ", order", delivered, Sums.of(lines, 3));
    }

    private void balances(String place, List<Row> customers, List<Row> payments, Sums billed) {
        compare("10", place + ", customer", Sums.of(customers, 2).plus(payments, 2), billed);
        compare("12", place + ", customer", Sums.of(customers, 2).plus(customers, 3), billed);
    }

    /** The value of the lines delivered to each customer. */
    private static Sums billed(List<Row> orders, List<Row> lines) {
        Sums byOrder = Sums.of(lines, 4);
        Sums byCustomer = new Sums();
        orders.forEach(order -> byCustomer.add(order.integer(2), byOrder.get(order.integer(1))));
        return byCustomer;
    }

    /**
     * Compares a table's size with the number of commits. The twelve conditions would not notice a transaction that is
     * wholly lost or applied twice.
     */
    private void commits(String table, Tally.Counts counts) throws SQLException {
        long loaded = (long) scale.warehouses() * Scale.DISTRICTS * scale.customers();
        int rows = session.one("SELECT COUNT(*) FROM " + table).integer(1);
        compare("commits", "the size of " + table, rows, loaded + counts.committed());
    }

    private static IntSummaryStatistics column(List<Row> rows, int column) {
        return rows.stream().mapToInt(row -> row.integer(column)).summaryStatistics();
    }

    private void compare(String condition, String place, long left, long right) {
        if (left != right) {
            violations.putIfAbsent(condition, place + ": " + left + " against " + right);
        }
    }

    private void compare(String condition, String place, Sums left, Sums right) {
        left.firstDifference(right)
                .ifPresent(id -> violations.putIfAbsent(
                        condition, place + " " + id + ": " + left.get(id) + " against " + right.get(id)));
    }
}
