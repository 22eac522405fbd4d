package io.quorate.benchmarks.tpcc.transactions;

import io.quorate.benchmarks.tpcc.data.TpccConnection;
import io.quorate.benchmarks.tpcc.data.TpccRandom;
import io.quorate.benchmarks.tpcc.data.TpccRow;
import java.math.BigDecimal;
import java.sql.SQLException;

/**
 * The Payment transaction of clause 2.5, which records a customer's payment and adds it to the totals of the district
 * and the warehouse.
 */
record PaymentTransaction(int warehouse, int district, Customer customer, BigDecimal amount)
        implements TpccTransaction {
    private static final String OF_CUSTOMER = " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?";
    private static final int DATA_LENGTH = 500;

    static PaymentTransaction draw(TpccRandom random, int warehouse) {
        int district = random.district();
        Customer customer = random.percent(85)
                ? Customer.draw(random, warehouse, district)
                : Customer.draw(random, random.remote(warehouse), random.district());
        return new PaymentTransaction(warehouse, district, customer, random.decimal(100, 500_000, 2));
    }

    @Override
    public boolean run(TpccConnection session) throws SQLException {
        int number = customer.find(session);
        int payments = credit(session, number);
        TpccRow ofWarehouse = session.one(
                "SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM warehouse WHERE w_id = ?",
                warehouse);
        TpccRow ofDistrict = session.one(
                "SELECT d_name, d_street_1, d_street_2, d_city, d_state, d_zip FROM district WHERE d_w_id = ? AND d_id = ?",
                warehouse,
                district);
        session.updateOne(
                "INSERT INTO history (h_c_w_id, h_c_d_id, h_c_id, h_payment_cnt, h_w_id, h_d_id, h_date, h_amount, h_data)"
                        + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                customer.warehouse(),
                customer.district(),
                number,
                payments,
                warehouse,
                district,
                TpccConnection.now(),
                amount,
                ofWarehouse.text(1) + "    " + ofDistrict.text(1));
        session.updateOne(
                "UPDATE district SET d_ytd = d_ytd + ? WHERE d_w_id = ? AND d_id = ?", amount, warehouse, district);
        session.updateOne("UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?", amount, warehouse);
        return true;
    }

    /** Returns how many payments the customer has now made. */
    private int credit(TpccConnection session, int number) throws SQLException {
        Object[] key = {customer.warehouse(), customer.district(), number};
        session.updateOne(
                "UPDATE customer SET c_balance = c_balance - ?, c_ytd_payment = c_ytd_payment + ?,"
                        + " c_payment_cnt = c_payment_cnt + 1" + OF_CUSTOMER,
                amount,
                amount,
                key[0],
                key[1],
                key[2]);
        TpccRow row = session.one(
                "SELECT c_payment_cnt, c_credit, c_first, c_middle, c_last, c_street_1, c_street_2, c_city, c_state, c_zip,"
                        + " c_phone, c_since, c_credit_lim, c_discount, c_balance FROM customer" + OF_CUSTOMER,
                key);
        if (row.text(2).equals("BC")) {
            String data = number + " " + customer.district() + " " + customer.warehouse() + " " + district + " "
                    + warehouse + " " + amount + " "
                    + session.one("SELECT c_data FROM customer" + OF_CUSTOMER, key)
                            .text(1);
            session.updateOne(
                    "UPDATE customer SET c_data = ?" + OF_CUSTOMER,
                    data.substring(0, Math.min(data.length(), DATA_LENGTH)),
                    key[0],
                    key[1],
                    key[2]);
        }
        return row.integer(1);
    }
}
