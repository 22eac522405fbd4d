package io.quorate.sql.portable.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.portable.store.database.DatabaseConnection;
import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.vendor.H2Vendor;
import io.quorate.sql.portable.store.vendor.HsqldbVendor;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class PortableSnapshotTest {
    private int cancels;

    @Test
    void aDriverThatBreaksWhileItCancelsDoesNotFailTheCommandThatInterrupts() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:")) {
            DatabaseConnection databaseConnection =
                    new DatabaseConnection(new HsqldbVendor(), breakingOnCancel(Connection.class, connection), true);
            PortableSnapshot snapshot = new PortableSnapshot(null, databaseConnection, null, Map.of(), false);
            List<Object> values = new ArrayList<>();
            SqlWithValues query = new SqlWithValues("SELECT CAST(7 AS BIGINT)", List.of(), List.of());
            databaseConnection.query(query, List.of(PortableType.BIGINT), ResultSizeBound.SMALL, row -> {
                snapshot.interrupt();
                values.add(row[0]);
            });
            assertThat(cancels).isEqualTo(1);
            assertThat(values).containsExactly(7L);
        }
    }

    @Test
    void aCancelThatComesTooLateDoesNotFailTheNextRunOfTheQuery() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:;QUERY_CACHE_SIZE=0")) {
            DatabaseConnection databaseConnection = new DatabaseConnection(new H2Vendor(), connection, true);
            databaseConnection.run("CREATE ALIAS CANCEL FOR '" + LateCancel.class.getName() + ".cancel'");
            LateCancel.LINK.set(databaseConnection);
            SqlWithValues query = new SqlWithValues(
                    "SELECT COUNT(*) FROM SYSTEM_RANGE(1, 1000) WHERE CASE WHEN X = 1000 THEN CANCEL() ELSE TRUE END",
                    List.of(),
                    List.of());
            List<Object> counts = new ArrayList<>();
            for (int run = 0; run < 2; run++) {
                databaseConnection.query(
                        query, List.of(PortableType.BIGINT), ResultSizeBound.SMALL, row -> counts.add(row[0]));
            }
            assertThat(LateCancel.LINK.get())
                    .as("the link that was still to be cancelled")
                    .isNull();
            assertThat(counts).containsExactly(1000L, 1000L);
        }
    }

    /** H2 calls this for a query's last row, after it has last looked for a cancel. */
    public static final class LateCancel {
        static final AtomicReference<DatabaseConnection> LINK = new AtomicReference<>();

        private LateCancel() {}

        public static boolean cancel() throws SQLException {
            DatabaseConnection databaseConnection = LINK.getAndSet(null);
            if (databaseConnection != null) {
                databaseConnection.cancel();
            }
            return true;
        }
    }

    /** Its statements fail as HSQLDB's do when another thread closes them during a cancel. */
    private <T> T breakingOnCancel(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    if (method.getName().equals("cancel")) {
                        cancels++;
                        throw new NullPointerException();
                    }
                    Object result = method.invoke(real, arguments);
                    return result instanceof PreparedStatement statement
                            ? breakingOnCancel(PreparedStatement.class, statement)
                            : result;
                }));
    }
}
