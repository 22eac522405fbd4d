package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccRandom;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The New-Order transaction of clause 2.4, which enters an order of 5 to 15 lines. One in a hundred names an item that
 * does not exist, and is rolled back.
 *
 * @param lines the order's lines, sorted in the order in which their stock is locked
 */
record NewOrderTransaction(int warehouse, int district, int customer, List<Line> lines) implements TpccTransaction {
    private static final List<String> STOCK_BY_DISTRICT = IntStream.rangeClosed(1, TpccScale.DISTRICTS)
            .mapToObj(district -> String.format(
                    Locale.ROOT,
                    "SELECT s_quantity, s_data, s_dist_%02d FROM stock WHERE s_w_id = ? AND s_i_id = ? FOR UPDATE",
                    district))
            .toList();

    record Line(int number, int item, int supplier, int quantity) {}

    static NewOrderTransaction draw(TpccRandom random, TpccScale scale, int warehouse) {
        int count = random.between(5, 15);
        boolean mistyped = random.percent(1);
        List<Line> lines = new ArrayList<>();
        for (int number = 1; number <= count; number++) {
            // The item that does not exist also sorts last, so the work for the other lines is done before the
            // rollback.
            int item = mistyped && number == count ? scale.items() + 1 : random.item();
            lines.add(new Line(
                    number, item, random.percent(1) ? random.remote(warehouse) : warehouse, random.between(1, 10)));
        }
        lines.sort(Comparator.comparingInt(Line::item).thenComparingInt(Line::supplier));
        return new NewOrderTransaction(warehouse, random.district(), random.customer(), lines);
    }

    @Override
    public boolean run(TpccConnection session) throws SQLException {
        session.one("SELECT w_tax FROM warehouse WHERE w_id = ?", warehouse);
        session.one(
                "SELECT c_discount, c_last, c_credit FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                warehouse,
                district,
                customer);
        // Prices need no lock, so they are read before the district's is taken.
        List<BigDecimal> prices = new ArrayList<>();
        for (Line line : lines) {
            for (TpccRow item : session.query("SELECT i_price, i_name, i_data FROM item WHERE i_id = ?", line.item())) {
                prices.add(item.decimal(1));
            }
        }
        supply(session, open(session), prices);
        return prices.size() == lines.size();
    }

    /** Takes the district's next order number, inserts the order, and returns that number. */
    private int open(TpccConnection session) throws SQLException {
        session.updateOne(
                "UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = ? AND d_id = ?", warehouse, district);
        TpccRow row = session.one(
                "SELECT d_next_o_id, d_tax FROM district WHERE d_w_id = ? AND d_id = ?", warehouse, district);
        int order = row.integer(1) - 1;
        int allLocal = lines.stream().allMatch(line -> line.supplier() == warehouse) ? 1 : 0;
        session.updateOne(
                "INSERT INTO orders (o_w_id, o_d_id, o_id, o_c_id, o_entry_d, o_ol_cnt, o_all_local)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?)",
                warehouse,
                district,
                order,
                customer,
                TpccConnection.now(),
                lines.size(),
                allLocal);
        session.updateOne(
                "INSERT INTO new_order (no_w_id, no_d_id, no_o_id) VALUES (?, ?, ?)", warehouse, district, order);
        return order;
    }

    private void supply(TpccConnection session, int order, List<BigDecimal> prices) throws SQLException {
        List<Object[]> withdrawals = new ArrayList<>();
        List<Object[]> entries = new ArrayList<>();
        for (int i = 0; i < prices.size(); i++) {
            Line line = lines.get(i);
            int item = line.item();
            int supplier = line.supplier();
            int quantity = line.quantity();
            String note = session.one(STOCK_BY_DISTRICT.get(district - 1), supplier, item)
                    .text(3);
            BigDecimal amount = prices.get(i).multiply(BigDecimal.valueOf(quantity));
            withdrawals.add(
                    new Object[] {quantity, quantity + 10, quantity, supplier == warehouse ? 0 : 1, supplier, item});
            entries.add(
                    new Object[] {warehouse, district, order, line.number(), item, supplier, quantity, amount, note});
        }
        session.batch(
                "UPDATE stock SET s_quantity = s_quantity - ? + CASE WHEN s_quantity < ? THEN 91 ELSE 0 END,"
                        + " s_ytd = s_ytd + ?, s_order_cnt = s_order_cnt + 1, s_remote_cnt = s_remote_cnt + ?"
                        + " WHERE s_w_id = ? AND s_i_id = ?",
                withdrawals);
        session.batch(
                "INSERT INTO order_line (ol_w_id, ol_d_id, ol_o_id, ol_number, ol_i_id, ol_supply_w_id, ol_quantity,"
                        + " ol_amount, ol_dist_info) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                entries);
    }
}
