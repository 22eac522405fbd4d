package io.quorate.sql.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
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
            Link link = new Link(new HsqldbVendor(), breakingOnCancel(Connection.class, connection), true);
            PortableSnapshot snapshot = new PortableSnapshot(null, link, null, Map.of(), false);
            List<Object> values = new ArrayList<>();
            Bind query = new Bind("SELECT CAST(7 AS BIGINT)", List.of(), List.of());
            link.query(query, List.of(Type.BIGINT), Extent.SMALL, row -> {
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
            Link link = new Link(new H2Vendor(), connection, true);
            link.run("CREATE ALIAS CANCEL FOR '" + LateCancel.class.getName() + ".cancel'");
            LateCancel.LINK.set(link);
            Bind query = new Bind(
                    "SELECT COUNT(*) FROM SYSTEM_RANGE(1, 1000) WHERE CASE WHEN X = 1000 THEN CANCEL() ELSE TRUE END",
                    List.of(),
                    List.of());
            List<Object> counts = new ArrayList<>();
            for (int run = 0; run < 2; run++) {
                link.query(query, List.of(Type.BIGINT), Extent.SMALL, row -> counts.add(row[0]));
            }
            assertThat(LateCancel.LINK.get())
                    .as("the link that was still to be cancelled")
                    .isNull();
            assertThat(counts).containsExactly(1000L, 1000L);
        }
    }

    /** H2 calls this for a query's last row, after it has last looked for a cancel. */
    public static final class LateCancel {
        static final AtomicReference<Link> LINK = new AtomicReference<>();

        private LateCancel() {}

        public static boolean cancel() throws SQLException {
            Link link = LINK.getAndSet(null);
            if (link != null) {
                link.cancel();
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
