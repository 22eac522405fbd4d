package io.quorate.acceptance.threading;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.Client;
import io.quorate.Command;
import io.quorate.Service;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.kv.KeyValueStore;
import io.quorate.sql.SqlService;
import io.quorate.testkit.LocalCluster;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A cluster of each service, with named places to hold, and a look at what the replicas keep. */
final class ContractClusters implements AutoCloseable {
    /** A time that only a fault reaches, however busy the machine is. */
    static final Duration PATIENT = Duration.ofSeconds(45);

    /** So that nothing which is left behind goes away by itself during a test. */
    static final Duration LONG_LEASE = Duration.ofHours(1);

    static final int PLACES = 32;

    private static final byte[] MEMORY_QUESTION = {-1};

    private final Map<BlockingOperation.Kind, LocalCluster> clusters = new EnumMap<>(BlockingOperation.Kind.class);
    private final Map<BlockingOperation.Kind, Long> memoryAtRest = new EnumMap<>(BlockingOperation.Kind.class);

    ContractClusters() throws SQLException {
        start(BlockingOperation.Kind.OWN, ParkingService::new);
        start(BlockingOperation.Kind.STORE, KeyValueStore::new);
        start(BlockingOperation.Kind.TUPLES, TupleSpaceService::new);
        start(BlockingOperation.Kind.SQL, SqlService::new);
        try (Client tuples = client(BlockingOperation.Kind.TUPLES);
                Client sql = client(BlockingOperation.Kind.SQL);
                Connection connection = new QuorateDataSource(sql).getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE place (name VARCHAR(9) PRIMARY KEY, visits INT)");
            for (int i = 0; i < PLACES; i++) {
                statement.execute("INSERT INTO place VALUES ('" + place(i) + "', 0)");
                // The recipes leave these behind by design.
                new TupleSpace(tuples)
                        .outAll(
                                List.of(
                                        job(place(i)),
                                        Tuple.of("lock", place(i)),
                                        Tuple.of("election", place(i)),
                                        Tuple.of("barrier", place(i), "ada")),
                                Terms.PLAIN);
            }
        }
        for (BlockingOperation.Kind kind : BlockingOperation.Kind.values()) {
            memoryAtRest.put(kind, memoryUsed(kind));
        }
    }

    static String place(int number) {
        return "p" + number;
    }

    static Tuple job(String place) {
        return Tuple.of("job", place, new byte[0]);
    }

    static void await(String what, BooleanSupplier condition) {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
                    .as("the time until %s", what)
                    .isLessThan(PATIENT);
            LockSupport.parkNanos(2_000_000);
        }
    }

    LocalCluster of(BlockingOperation.Kind kind) {
        return clusters.get(kind);
    }

    Client client(BlockingOperation.Kind kind) {
        return Client.connect(of(kind).directory().resolve("client")).withTimeout(PATIENT);
    }

    /**
     * Each lease, key, watch, waiter, loan and tuple counts in its service's memory, so that is as it was at first exactly
     * if none is left or lost. For SQL it is the memory of the open transactions.
     */
    void awaitNothingLeft(BlockingOperation.Kind kind) {
        await("nothing is left in " + kind, () -> memoryUsed(kind) == memoryAtRest.get(kind));
    }

    /** Whether the replicas keep anything else than they do at rest. */
    boolean keepsSomething(BlockingOperation.Kind kind) {
        return memoryUsed(kind) != memoryAtRest.get(kind);
    }

    @Override
    public void close() {
        clusters.values().forEach(LocalCluster::close);
    }

    /** Asked on the service's own thread, behind everything that has been answered. */
    private long memoryUsed(BlockingOperation.Kind kind) {
        return ByteBuffer.wrap(of(kind).administrator().invoke(MEMORY_QUESTION)).getLong();
    }

    private void start(BlockingOperation.Kind kind, Supplier<Service> services) {
        clusters.put(
                kind,
                LocalCluster.builder(() -> tellingItsMemory(services.get()))
                        .replicas(1)
                        .set("log.mode", "unsynced")
                        .start());
    }

    private static long memoryOf(Service service) throws ReflectiveOperationException {
        if (!(service instanceof SqlService)) {
            return service.memoryUsed();
        }
        Method speculatedBytes = SqlService.class.getDeclaredMethod("speculatedBytes");
        speculatedBytes.setAccessible(true);
        return (long) speculatedBytes.invoke(service);
    }

    private static Service tellingItsMemory(Service service) {
        return (Service) Proxy.newProxyInstance(
                Service.class.getClassLoader(), new Class<?>[] {Service.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("execute")
                            && Arrays.equals(((Command) arguments[0]).payload(), MEMORY_QUESTION)) {
                        return ByteBuffer.allocate(Long.BYTES)
                                .putLong(memoryOf(service))
                                .array();
                    }
                    try {
                        return method.invoke(service, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
