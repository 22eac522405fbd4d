package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import java.sql.SQLException;

/** The Order-Status transaction of clause 2.6, which reads a customer's latest order and its lines. */
record OrderStatusTransaction(Customer customer) implements TpccTransaction {
    @Override
    public boolean run(TpccConnection session) throws SQLException {
        int warehouse = customer.warehouse();
        int district = customer.district();
        int number = customer.find(session);
        session.one(
                "SELECT c_balance, c_first, c_middle, c_last FROM customer WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?",
                warehouse,
                district,
                number);
        TpccRow latest = session.one(
                "SELECT o_id, o_entry_d, o_carrier_id FROM orders WHERE o_w_id = ? AND o_d_id = ? AND o_c_id = ?"
                        + " ORDER BY o_id DESC LIMIT 1",
                warehouse,
                district,
                number);
        session.query(
                "SELECT ol_i_id, ol_supply_w_id, ol_quantity, ol_amount, ol_delivery_d FROM order_line"
                        + " WHERE ol_w_id = ? AND ol_d_id = ? AND ol_o_id = ? ORDER BY ol_number",
                warehouse,
                district,
                latest.integer(1));
        return true;
    }
}
