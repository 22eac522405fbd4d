package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.quorate.Client;
import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.sql.SqlService;
import io.quorate.testkit.SoloCluster;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The driver over one real copy of the service, which poses as four replicas whose replies a test can change. */
abstract class DriverFixture {
    static final int FIRST = 2;
    static final List<Integer> REPLICAS = List.of(FIRST, 5, 6, 9);

    /** Stands between the driver and a replica, or the quorum. */
    interface Meddler {
        CompletableFuture<byte[]> call(SqlRequest request, Supplier<CompletableFuture<byte[]>> honest);
    }

    static final Meddler HONEST = (request, honest) -> honest.get();

    final Map<Integer, Meddler> meddlers = new ConcurrentHashMap<>();
    final SoloCluster<SqlService> cluster = SoloCluster.of(this::service);
    final QuorateDataSource source = new QuorateDataSource(meddled(cluster.client("client")));
    volatile Meddler ordering = HONEST;
    volatile IntPredicate isUp = replica -> false;
    volatile int lastMaster;
    private volatile CompletableFuture<byte[]> snapshotReply;
    Connection connection;

    SqlService service() {
        return new SqlService();
    }

    @BeforeEach
    void connect() throws SQLException {
        connection = source.getConnection();
        run("CREATE TABLE t (id INT PRIMARY KEY, n INT)");
        run("INSERT INTO t VALUES (1, 10), (2, 20)");
    }

    @AfterEach
    void close() throws SQLException {
        connection.close();
        cluster.close();
    }

    void run(String sql) throws SQLException {
        run(connection, sql);
    }

    static void run(Connection on, String sql) throws SQLException {
        try (Statement statement = on.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The first column, as text. */
    List<String> read(String sql) throws SQLException {
        return read(connection, sql);
    }

    static List<String> read(Connection on, String sql) throws SQLException {
        try (Statement statement = on.createStatement()) {
            ResultSet rows = statement.executeQuery(sql);
            return column(rows, rows.getMetaData().getColumnLabel(1));
        }
    }

    /** What another connection sees. */
    List<String> committed(String sql) throws SQLException {
        try (Connection other = source.getConnection()) {
            return read(other, sql);
        }
    }

    static List<String> column(ResultSet rows, String label) throws SQLException {
        List<String> values = new ArrayList<>();
        while (rows.next()) {
            values.add(rows.getString(label));
        }
        return values;
    }

    static SQLException failsWith(String state, ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown).isInstanceOf(SQLException.class);
        SQLException failure = (SQLException) thrown;
        assertThat(failure.getSQLState()).as(failure.getMessage()).startsWith(state);
        assertThat(failure.getErrorCode()).isZero();
        return failure;
    }

    static Meddler changing(UnaryOperator<SqlReply> change) {
        return (request, honest) -> honest.get()
                .thenApply(bytes -> change.apply(SqlReply.decode(bytes)).encode());
    }

    static CompletableFuture<byte[]> reply(SqlReply reply) {
        return CompletableFuture.completedFuture(reply.encode());
    }

    private Client meddled(Client real) {
        return (Client) Proxy.newProxyInstance(
                Client.class.getClassLoader(), new Class<?>[] {Client.class}, (self, method, arguments) -> {
                    switch (method.getName()) {
                        case "replicas" -> {
                            return REPLICAS;
                        }
                        case "status" -> {
                            return status();
                        }
                        case "withTimeout" -> {
                            return self;
                        }
                        case "submit" -> {
                            byte[] bytes = (byte[]) arguments[0];
                            return ordering.call(SqlRequest.decode(bytes), () -> real.submit(bytes));
                        }
                        case "submitTo" -> {
                            return direct(real, (int) arguments[0], (byte[]) arguments[1]);
                        }
                        default -> {
                            try {
                                return method.invoke(real, arguments);
                            } catch (InvocationTargetException e) {
                                throw e.getCause();
                            }
                        }
                    }
                });
    }

    private ClusterStatus status() {
        List<ReplicaStatus> rows = REPLICAS.stream()
                .map(id -> stub(
                        ReplicaStatus.class,
                        Map.of(
                                "id",
                                id,
                                "state",
                                isUp.test(id) ? ReplicaStatus.State.VOTING : ReplicaStatus.State.DOWN)))
                .toList();
        return stub(ClusterStatus.class, Map.of("replicas", rows));
    }

    private static <T> T stub(Class<T> type, Map<String, Object> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> answers.get(method.getName())));
    }

    private CompletableFuture<byte[]> direct(Client real, int replica, byte[] bytes) {
        SqlRequest request = SqlRequest.decode(bytes);
        if (request instanceof SqlRequest.Speculate) {
            lastMaster = replica;
        }
        // The one copy must let go of its locks whoever is asked, for the next master is the same copy.
        Meddler meddler = request instanceof SqlRequest.Abandon ? HONEST : meddlers.getOrDefault(replica, HONEST);
        if (request instanceof SqlRequest.ReadSnapshot) {
            // The one copy runs the query once, for all whom it poses as.
            if (replica == FIRST) {
                snapshotReply = real.submitTo(0, bytes);
            }
            return meddler.call(request, snapshotReply::copy);
        }
        return meddler.call(request, () -> real.submitTo(0, bytes));
    }
}
