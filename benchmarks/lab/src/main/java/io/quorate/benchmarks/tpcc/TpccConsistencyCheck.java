package io.quorate.benchmarks.tpcc;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccDatabase;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import io.quorate.benchmarks.tpcc.transactions.TpccTransactionKind;
import io.quorate.benchmarks.tpcc.transactions.TransactionCounts;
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
final class TpccConsistencyCheck {
    private final TpccConnection session;
    private final TpccScale scale;
    private final Map<String, String> violations = new LinkedHashMap<>();

    private TpccConsistencyCheck(TpccConnection session, TpccScale scale) {
        this.session = session;
        this.scale = scale;
    }

    /**
     * Returns, for each condition that fails, its number or name and the first place where it fails.
     *
     * @param tally all transactions since the database was loaded
     */
    static Map<String, String> violations(TpccDatabase database, TpccScale scale, TransactionCounts tally)
            throws SQLException {
        try (TpccConnection session = new TpccConnection(database)) {
            TpccConsistencyCheck check = new TpccConsistencyCheck(session, scale);
            check.takings();
            for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
                for (int district = 1; district <= TpccScale.DISTRICTS; district++) {
                    check.district(warehouse, district);
                }
            }
            check.commits("orders", tally.of(TpccTransactionKind.NEW_ORDER));
            check.commits("history", tally.of(TpccTransactionKind.PAYMENT));
            return check.violations;
        }
    }

    private void takings() throws SQLException {
        AmountsById warehouses = AmountsById.of(session.query("SELECT w_id, w_ytd FROM warehouse"), 2);
        compare(
                "1",
                "warehouse",
                warehouses,
                AmountsById.of(session.query("SELECT d_w_id, SUM(d_ytd) FROM district GROUP BY d_w_id"), 2));
        compare(
                "8",
                "warehouse",
                warehouses,
                AmountsById.of(session.query("SELECT h_w_id, SUM(h_amount) FROM history GROUP BY h_w_id"), 2));
        for (int warehouse = 1; warehouse <= scale.warehouses(); warehouse++) {
            List<TpccRow> districts = session.query("SELECT d_id, d_ytd FROM district WHERE d_w_id = ?", warehouse);
            List<TpccRow> paid = session.query(
                    "SELECT h_d_id, SUM(h_amount) FROM history WHERE h_w_id = ? GROUP BY h_d_id", warehouse);
            compare(
                    "9",
                    "warehouse " + warehouse + ", district",
                    AmountsById.of(districts, 2),
                    AmountsById.of(paid, 2));
        }
    }

    private void district(int warehouse, int district) throws SQLException {
        String place = "warehouse " + warehouse + ", district " + district;
        Object[] key = {warehouse, district};
        List<TpccRow> orders = session.query(
                "SELECT o_id, o_c_id, o_ol_cnt, CASE WHEN o_carrier_id IS NULL THEN 1 ELSE 0 END FROM orders"
                        + " WHERE o_w_id = ? AND o_d_id = ?",
                key);
        List<TpccRow> waiting =
                session.query("SELECT no_o_id, 1 FROM new_order WHERE no_w_id = ? AND no_d_id = ?", key);
        List<TpccRow> lines = session.query(
                "SELECT ol_o_id, COUNT(*), COUNT(ol_delivery_d), SUM(CASE WHEN ol_delivery_d IS NULL THEN 0 ELSE ol_amount END)"
                        + " FROM order_line WHERE ol_w_id = ? AND ol_d_id = ? GROUP BY ol_o_id",
                key);
        List<TpccRow> customers = session.query(
                "SELECT c_id, c_balance, c_ytd_payment, c_delivery_cnt FROM customer WHERE c_w_id = ? AND c_d_id = ?",
                key);
        List<TpccRow> payments = session.query(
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

    private void orders(String place, List<TpccRow> orders, List<TpccRow> waiting, List<TpccRow> lines) {
        AmountsById lineCounts = AmountsById.of(lines, 2);
        AmountsById delivered = new AmountsById();
        for (TpccRow order : orders) {
            if (order.integer(4) == 0) {
                delivered.add(order.integer(1), lineCounts.get(order.integer(1)));
            }
        }
        compare("4", place, column(orders, 3).getSum(), column(lines, 2).getSum());
        compare("5", place + ", order", AmountsById.of(orders, 4), AmountsById.of(waiting, 2));
        compare("6", place + ", order", AmountsById.of(orders, 3), lineCounts);
        compare("7", place + ", order", delivered, AmountsById.of(lines, 3));
    }

    private void balances(String place, List<TpccRow> customers, List<TpccRow> payments, AmountsById billed) {
        compare("10", place + ", customer", AmountsById.of(customers, 2).plus(payments, 2), billed);
        compare("12", place + ", customer", AmountsById.of(customers, 2).plus(customers, 3), billed);
    }

    /** The value of the lines delivered to each customer. */
    private static AmountsById billed(List<TpccRow> orders, List<TpccRow> lines) {
        AmountsById byOrder = AmountsById.of(lines, 4);
        AmountsById byCustomer = new AmountsById();
        orders.forEach(order -> byCustomer.add(order.integer(2), byOrder.get(order.integer(1))));
        return byCustomer;
    }

    /**
     * Compares a table's size with the number of commits. The twelve conditions would not notice a transaction that is
     * wholly lost or applied twice.
     */
    private void commits(String table, TransactionCounts.Counts counts) throws SQLException {
        long loaded = (long) scale.warehouses() * TpccScale.DISTRICTS * scale.customers();
        int rows = session.one("SELECT COUNT(*) FROM " + table).integer(1);
        compare("commits", "the size of " + table, rows, loaded + counts.committed());
    }

    private static IntSummaryStatistics column(List<TpccRow> rows, int column) {
        return rows.stream().mapToInt(row -> row.integer(column)).summaryStatistics();
    }

    private void compare(String condition, String place, long left, long right) {
        if (left != right) {
            violations.putIfAbsent(condition, place + ": " + left + " against " + right);
        }
    }

    private void compare(String condition, String place, AmountsById left, AmountsById right) {
        left.firstDifference(right)
                .ifPresent(id -> violations.putIfAbsent(
                        condition, place + " " + id + ": " + left.get(id) + " against " + right.get(id)));
    }
}
