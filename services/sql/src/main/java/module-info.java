/** A replicated SQL database: the service that replicas run for the JDBC driver. */
module io.quorate.sql {
    requires transitive io.quorate;
    requires com.h2database;
    requires io.quorate.jdbc;
    requires java.naming;
    requires org.slf4j;

    exports io.quorate.sql;
    exports io.quorate.sql.h2 to
            com.h2database;
    exports io.quorate.sql.portable.store.h2 to
            com.h2database;
}
