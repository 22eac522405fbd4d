/** The JDBC driver, and the protocol that it shares with the SQL service. */
module io.quorate.jdbc {
    requires transitive io.quorate;
    requires transitive java.sql;

    exports io.quorate.jdbc.protocol to
            io.quorate.sql;
}
