package io.quorate.benchmarks.tpcc;

import java.math.BigDecimal;
import java.sql.SQLException;

/**
 * The Payment transaction of clause 2.5, which records a customer's payment and adds it to the totals of the district
 * and the warehouse.
 */
record Payment(int warehouse, int district, Customer customer, BigDecimal amount) implements Transaction {
    private static final String OF_CUSTOMER = " WHERE c_w_id = ? AND c_d_id = ? AND c_id = ?";
    private static final int DATA_LENGTH = 500;

    static Payment draw(Dice dice, int warehouse) {
        int district = dice.district();
        Customer customer = dice.percent(85)
                ? Customer.draw(dice, warehouse, district)
                : Customer.draw(dice, dice.remote(warehouse), dice.district());
        return new Payment(warehouse, district, customer, dice.decimal(100, 500_000, 2));
    }

    @Override
    public boolean run(Session session) throws SQLException {
        int number = customer.find(session);
        int payments = credit(session, number);
        Row ofWarehouse = session.one(
                "SELECT w_name, w_street_1, w_street_2, w_city, w_state, w_zip FROM warehouse WHERE w_id = ?",
                warehouse);
        Row ofDistrict = session.one(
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
                Session.now(),
                amount,
                ofWarehouse.text(1) + "    " + ofDistrict.text(1));
        session.updateOne(
                "UPDATE district SET d_ytd = d_ytd + ? WHERE d_w_id = ? AND d_id = ?", amount, warehouse, district);
        session.updateOne("UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?", amount, warehouse);
        return true;
    }

    /** Returns how many payments the customer has now made. */
    private int credit(Session session, int number) throws SQLException {
        Object[] key = {customer.warehouse(), customer.district(), number};
        session.updateOne(
                "UPDATE customer SET c_balance = c_balance - ?, c_ytd_payment = c_ytd_payment + ?,"
                        + " c_payment_cnt = c_payment_cnt + 1" + OF_CUSTOMER,
                amount,
                amount,
                key[0],
                key[1],
                key[2]);
        Row row = session.one(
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
