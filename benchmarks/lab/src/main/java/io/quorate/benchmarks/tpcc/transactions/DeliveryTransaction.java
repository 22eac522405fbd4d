package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import io.quorate.benchmarks.tpcc.data.TpccScale;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;

/**
 * The Delivery transaction of clause 2.7, which delivers the oldest open order of each district. It runs as one
 * database transaction, for which the terminal waits.
 */
record DeliveryTransaction(int warehouse, int carrier) implements TpccTransaction {
    private static final String OF_ORDER = " WHERE o_w_id = ? AND o_d_id = ? AND o_id = ?";
    private static final String OF_LINES = " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ?";

    @Override
    public boolean run(TpccConnection session) throws SQLException {
        // Two concurrent deliveries would pick the same orders. So they take turns, by locking a row that nothing else
        // locks: the warehouse's first order.
        session.one("SELECT o_id FROM orders" + OF_ORDER + " FOR UPDATE", warehouse, 1, 1);
        for (int district = 1; district <= TpccScale.DISTRICTS; district++) {
            OptionalInt order = takeOldest(session, district);
            if (order.isPresent()) {
                deliver(session, district, order.getAsInt());
            }
        }
        return true;
    }

    /**
     * Removes the district's oldest open order, and returns its number. It looks again if another delivery took that
     * order first, which happens on engines where FOR UPDATE takes no lock.
     */
    private OptionalInt takeOldest(TpccConnection session, int district) throws SQLException {
        int order = 0;
        int taken = 0;
        while (taken == 0) {
            // H2 stops at the first row only if the ORDER BY names the whole key.
            List<TpccRow> oldest = session.query(
                    "SELECT no_o_id FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id > ?"
                            + " ORDER BY no_w_id, no_d_id, no_o_id LIMIT 1",
                    warehouse,
                    district,
                    order);
            if (oldest.isEmpty()) {
                return OptionalInt.empty();
            }
            order = oldest.get(0).integer(1);
            taken = session.update(
                    "DELETE FROM new_order WHERE no_w_id = ? AND no_d_id = ? AND no_o_id = ?",
                    warehouse,
                    district,
                    order);
        }
        return OptionalInt.of(order);
    }

    private void deliver(TpccConnection session, int district, int order) throws SQLException {
        int customer = session.one("SELECT o_c_id FROM orders" + OF_ORDER, warehouse, district, order)
                .integer(1);
        session.updateOne("UPDATE orders SET o_carrier_id = ?" + OF_ORDER, carrier, warehouse, district, order);
        session.update(
                "UPDATE order_line SET ol_delivery_d = ?" + OF_LINES, TpccConnection.now(), warehouse, district, order);
        TpccRow total = session.one("SELECT SUM(ol_amount) FROM order_line" + OF_LINES, warehouse, district, order);
        session.updateOne(
                "UPDATE customer SET c_balance = c_balance + ?, c_delivery_cnt = c_delivery_cnt + 1"
                        + " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                total.decimal(1),
                warehouse,
                district,
                customer);
    }
}
