package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import java.sql.SQLException;

/**
 * The Stock-Level transaction of clause 2.8, which counts the items of a district's last 20 orders whose stock is below
 * a threshold.
 */
record StockLevelTransaction(int warehouse, int district, int threshold) implements TpccTransaction {
    private static final int ORDERS = 20;

    @Override
    public boolean run(TpccConnection session) throws SQLException {
        int next = session.one("SELECT d_next_o_id FROM district WHERE d_w_id = ? AND d_id = ?", warehouse, district)
                .integer(1);
        session.one(
                "SELECT COUNT(DISTINCT s_i_id) FROM order_line JOIN stock ON s_w_id = ol_w_id AND s_i_id = ol_i_id"
                        + " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id >= ? AND ol_o_id < ? AND s_quantity < ?",
                warehouse,
                district,
                next - ORDERS,
                next,
                threshold);
        return true;
    }
}
