package io.quorate.benchmarks.tpcc.data;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * The TPC-C tables of clause 1.3. The specification gives the history table no primary key, so here its key is the
 * customer and that customer's count of payments.
 */
final class TpccSchema {
    private static final String DEFINITIONS = """
            CREATE TABLE warehouse (
              w_id INT NOT NULL, w_name VARCHAR(10), w_street_1 VARCHAR(20), w_street_2 VARCHAR(20),
              w_city VARCHAR(20), w_state VARCHAR(2), w_zip VARCHAR(9), w_tax DECIMAL(4, 4), w_ytd DECIMAL(12, 2),
              PRIMARY KEY (w_id));
            CREATE TABLE district (
              d_w_id INT NOT NULL, d_id INT NOT NULL, d_name VARCHAR(10), d_street_1 VARCHAR(20),
              d_street_2 VARCHAR(20), d_city VARCHAR(20), d_state VARCHAR(2), d_zip VARCHAR(9), d_tax DECIMAL(4, 4),
              d_ytd DECIMAL(12, 2), d_next_o_id INT,
              PRIMARY KEY (d_w_id, d_id));
            CREATE TABLE customer (
              c_w_id INT NOT NULL, c_d_id INT NOT NULL, c_id INT NOT NULL, c_first VARCHAR(16) NOT NULL,
              c_middle VARCHAR(2), c_last VARCHAR(16) NOT NULL, c_street_1 VARCHAR(20), c_street_2 VARCHAR(20),
              c_city VARCHAR(20), c_state VARCHAR(2), c_zip VARCHAR(9), c_phone VARCHAR(16), c_since TIMESTAMP,
              c_credit VARCHAR(2), c_credit_lim DECIMAL(12, 2), c_discount DECIMAL(4, 4), c_balance DECIMAL(12, 2),
              c_ytd_payment DECIMAL(12, 2), c_payment_cnt INT, c_delivery_cnt INT, c_data VARCHAR(500),
              PRIMARY KEY (c_w_id, c_d_id, c_id));
            CREATE INDEX customer_by_name ON customer (c_w_id, c_d_id, c_last, c_first);
            CREATE TABLE history (
              h_c_w_id INT NOT NULL, h_c_d_id INT NOT NULL, h_c_id INT NOT NULL, h_payment_cnt INT NOT NULL,
              h_w_id INT, h_d_id INT, h_date TIMESTAMP, h_amount DECIMAL(6, 2), h_data VARCHAR(24),
              PRIMARY KEY (h_c_w_id, h_c_d_id, h_c_id, h_payment_cnt));
            CREATE TABLE orders (
              o_w_id INT NOT NULL, o_d_id INT NOT NULL, o_id INT NOT NULL, o_c_id INT NOT NULL, o_entry_d TIMESTAMP,
              o_carrier_id INT, o_ol_cnt INT, o_all_local INT,
              PRIMARY KEY (o_w_id, o_d_id, o_id));
            CREATE INDEX orders_by_customer ON orders (o_w_id, o_d_id, o_c_id, o_id);
            CREATE TABLE new_order (
              no_w_id INT NOT NULL, no_d_id INT NOT NULL, no_o_id INT NOT NULL,
              PRIMARY KEY (no_w_id, no_d_id, no_o_id));
            CREATE TABLE order_line (
              ol_w_id INT NOT NULL, ol_d_id INT NOT NULL, ol_o_id INT NOT NULL, ol_number INT NOT NULL, ol_i_id INT,
              ol_supply_w_id INT, ol_delivery_d TIMESTAMP, ol_quantity INT, ol_amount DECIMAL(6, 2),
              ol_dist_info VARCHAR(24),
              PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number));
            CREATE TABLE item (
              i_id INT NOT NULL, i_im_id INT, i_name VARCHAR(24), i_price DECIMAL(5, 2), i_data VARCHAR(50),
              PRIMARY KEY (i_id));
            CREATE TABLE stock (
              s_w_id INT NOT NULL, s_i_id INT NOT NULL, s_quantity INT, s_dist_01 VARCHAR(24), s_dist_02 VARCHAR(24),
              s_dist_03 VARCHAR(24), s_dist_04 VARCHAR(24), s_dist_05 VARCHAR(24), s_dist_06 VARCHAR(24),
              s_dist_07 VARCHAR(24), s_dist_08 VARCHAR(24), s_dist_09 VARCHAR(24), s_dist_10 VARCHAR(24), s_ytd INT,
              s_order_cnt INT, s_remote_cnt INT, s_data VARCHAR(50),
              PRIMARY KEY (s_w_id, s_i_id))""";

    private TpccSchema() {}

    static void create(TpccDatabase database) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            for (String definition : DEFINITIONS.split(";\n", -1)) {
                statement.execute(definition);
            }
        }
    }
}
