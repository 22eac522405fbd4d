/** The JDBC driver, and the protocol that it shares with the SQL service. */
module io.quorate.jdbc {
    requires transitive io.quorate;
    requires transitive java.sql;
    requires org.slf4j;
    requires static flyway.core;
    requires static liquibase.core;
    requires static org.hibernate.orm.core;

    exports io.quorate.jdbc;
    exports io.quorate.jdbc.protocol to
            io.quorate.sql;
    exports io.quorate.jdbc.text to
            io.quorate.sql;

    provides java.sql.Driver with
            io.quorate.jdbc.QuorateDriver;
}
