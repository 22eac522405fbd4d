package io.quorate.acceptance.processes;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.RefusedException;
import io.quorate.Service;
import io.quorate.jdbc.QuorateDataSource;
import io.quorate.kv.Access;
import io.quorate.kv.KeyValueAdministrator;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.KeyValueStore;
import io.quorate.kv.Operation;
import io.quorate.kv.Range;
import io.quorate.kv.wire.KeySpan;
import io.quorate.kv.wire.KvRequest;
import io.quorate.kv.wire.WatchPosition;
import io.quorate.sql.SqlService;
import io.quorate.testkit.SoloCluster;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.SpaceRules;
import io.quorate.tuples.Spaces;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import io.quorate.tuples.service.TupleSpaceService;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fills the services in many ways, and prints for each the count of items, what the service counts them for, and what
 * they take of the heap. It needs a JVM of its own, in which nothing else allocates. Each state is measured as it was
 * made and after a restore, which shares less between its objects.
 */
final class HeapEstimates {
    private static final long BUDGET = 8 << 20;
    private static final Duration DAY = Duration.ofDays(1);
    private static final String LONG_NAME = "n".repeat(63);

    /** Makes the item with a number. */
    private interface Adder {
        void add(int number) throws SQLException;
    }

    /** Prepares a cluster, and says how to fill it. */
    private interface Way<S extends Service> {
        Adder prepare(SoloCluster<S> cluster) throws SQLException;
    }

    private HeapEstimates() {}

    public static void main(String[] arguments) throws SQLException {
        measure("kv", KeyValueStore::new, keyValueWays());
        measure("tuples", TupleSpaceService::new, tupleWays());
        measure("h2", SqlService::new, sqlWays());
        measure("portable H2", SqlService::portable, sqlWays());
        String url = "jdbc:hsqldb:mem:" + UUID.randomUUID();
        measure("portable HSQLDB", () -> SqlService.portable(url, "", ""), sqlWays());
    }

    private static Map<String, Way<KeyValueStore>> keyValueWays() {
        Map<String, Way<KeyValueStore>> ways = new LinkedHashMap<>();
        for (int bytes : new int[] {1, 1000, 350_000, 530_000}) {
            ways.put("values of " + bytes, cluster -> {
                KeyValueClient store = withoutHistory(cluster);
                return i -> store.put(key(i), new byte[bytes]);
            });
        }
        ways.put("leaves a quarter full, whose long keys are gone", cluster -> {
            KeyValueClient store = withoutHistory(cluster);
            return i -> {
                IntStream.range(0, 128).forEach(j -> store.put(key(128 * i + j, j == 0 ? 20_000 : 4), new byte[0]));
                store.delete(Range.all().from(key(128 * i)).before(key(128 * i + 95)));
            };
        });
        ways.put("keys with leases", cluster -> {
            KeyValueClient store = withoutHistory(cluster);
            return i -> store.run(Operation.put(key(i), new byte[0], store.grantLease(DAY)));
        });
        ways.put("idempotency keys", cluster -> {
            KeyValueClient store = withoutHistory(cluster);
            return i -> store.once("key " + i).delete("absent");
        });
        ways.put("watches, with their clients' futures", cluster -> {
            Client client = cluster.client(LONG_NAME);
            return i -> {
                KvRequest watch = new KvRequest.Watch(KeySpan.ofKey(key(i)), new WatchPosition(1, 0), 1024);
                if (client.submit(watch.encode(), DAY).isDone()) {
                    throw new RefusedException("The watch was refused.");
                }
            };
        });
        ways.put("rights", cluster -> {
            Access access = Access.none().read("a").write("b");
            return i -> administrator(cluster).setAccess("name-" + i, access);
        });
        ways.put("retained changes of two writers", cluster -> {
            administrator(cluster).setRetention(DAY);
            KeyValueClient one = new KeyValueClient(cluster.client(LONG_NAME + 1));
            KeyValueClient other = new KeyValueClient(cluster.client(LONG_NAME + 2));
            return i -> {
                one.put(key(i), new byte[0]);
                other.delete(key(i));
                // Reading a key's history builds the index of all changes.
                one.history(key(i)).iterator().next();
            };
        });
        return ways;
    }

    /** The changes that retention does not keep are not counted, since they are dropped when room is needed. */
    private static KeyValueClient withoutHistory(SoloCluster<KeyValueStore> cluster) {
        administrator(cluster).setHistoryQuota(0);
        return new KeyValueClient(cluster.client(LONG_NAME));
    }

    /** The store's administrator calls nothing but {@link Administrator#invoke}. */
    private static KeyValueAdministrator administrator(SoloCluster<KeyValueStore> cluster) {
        return new KeyValueAdministrator((Administrator) Proxy.newProxyInstance(
                Administrator.class.getClassLoader(),
                new Class<?>[] {Administrator.class},
                (proxy, method, arguments) -> cluster.administer((byte[]) arguments[0])));
    }

    private static Map<String, Way<TupleSpaceService>> tupleWays() {
        Map<String, Way<TupleSpaceService>> ways = new LinkedHashMap<>();
        for (int bytes : new int[] {1, 530_000}) {
            ways.put("values of " + bytes, cluster -> {
                TupleSpace space = new TupleSpace(cluster.client(LONG_NAME));
                return i -> space.out(Tuple.of(i, new byte[bytes]));
            });
        }
        ways.put("32 fields", cluster -> {
            TupleSpace space = new TupleSpace(cluster.client(LONG_NAME));
            return i ->
                    space.out(Tuple.of(IntStream.range(0, 32).mapToObj(j -> i).toArray()));
        });
        ways.put("paths with ends, lists and loans", cluster -> {
            new Spaces(cluster.client(LONG_NAME)).create("files", SpaceRules.OPEN.withTriggers(SpaceRules.RENAME));
            TupleSpace space = new TupleSpace(cluster.client(LONG_NAME), "files");
            Terms terms =
                    Terms.PLAIN.ttl(DAY).endingWithSession().readers(LONG_NAME).takers(LONG_NAME);
            return i -> {
                space.out(Tuple.of("/" + i), terms);
                var unused = space.submitBorrow(Pattern.of("/" + i), DAY, Duration.ZERO);
            };
        });
        ways.put("waiters, with their clients' futures", cluster -> {
            TupleSpace space = new TupleSpace(cluster.client(LONG_NAME));
            return i -> {
                if (space.submitIn(Pattern.of(i), DAY).result().isDone()) {
                    throw new RefusedException("The wait was refused.");
                }
            };
        });
        ways.put("spaces with every length", cluster -> {
            Spaces spaces = new Spaces(cluster.client(LONG_NAME));
            return i -> {
                spaces.create("space-" + i, SpaceRules.OPEN);
                TupleSpace space = new TupleSpace(cluster.client(LONG_NAME), "space-" + i);
                IntStream.rangeClosed(1, 32)
                        .forEach(length -> space.out(
                                Tuple.of(IntStream.range(0, length).boxed().toArray())));
            };
        });
        return ways;
    }

    private static Map<String, Way<SqlService>> sqlWays() {
        Map<String, Way<SqlService>> ways = new LinkedHashMap<>();
        ways.put("tiny rows", rows("id INT PRIMARY KEY, v INT", i -> -i));
        ways.put("rows without a key", rows("id INT, v VARCHAR(20)", i -> "v" + i));
        ways.put(
                "indexed decimals",
                rows(
                        "id BIGINT UNIQUE, v DECIMAL(40, 2) PRIMARY KEY, UNIQUE (v, id)",
                        i -> BigDecimal.TEN.pow(30).add(BigDecimal.valueOf(i))));
        ways.put("long texts", rows("id INT PRIMARY KEY, v CLOB", i -> i + "\u20ac".repeat(175_000)));
        ways.put("long binaries", rows("id INT PRIMARY KEY, v BLOB", i -> new byte[350_000]));
        ways.put("tiny rows after long binaries were deleted", cluster -> {
            Connection connection = new QuorateDataSource(cluster.client(LONG_NAME)).getConnection();
            run(connection, "CREATE TABLE t (id INT PRIMARY KEY, v BLOB)", List.of());
            return i -> {
                // This follows the first measurement, so whatever stays of it is seen.
                for (int j = 1; i == 1 && j <= 40; j++) {
                    run(connection, "INSERT INTO t VALUES (?, ?)", List.of(-j, new byte[70_000]));
                }
                if (i == 1) {
                    run(connection, "DELETE FROM t WHERE id < 0", List.of());
                }
                if (i > 3000) {
                    throw new RefusedException("That is enough rows.");
                }
                run(connection, "INSERT INTO t VALUES (?, ?)", List.of(i, new byte[0]));
            };
        });
        String columns = IntStream.range(0, 50)
                .mapToObj(i -> "c" + i + " INT DEFAULT " + i)
                .collect(Collectors.joining(", "));
        String condition = "id" + "+id".repeat(40) + "<0";
        ways.put("tables", definitions("CREATE TABLE t%d (id INT PRIMARY KEY, v INT UNIQUE)"));
        ways.put("wide tables", definitions("CREATE TABLE t%d (" + columns + ")"));
        ways.put("checks", definitions("CREATE TABLE t%d (id INT CHECK (" + condition + "))"));
        ways.put("views", definitions("CREATE VIEW v%d AS SELECT id FROM t WHERE " + condition));
        return ways;
    }

    private static Way<SqlService> rows(String columns, IntFunction<Object> value) {
        return cluster -> {
            Connection connection = new QuorateDataSource(cluster.client(LONG_NAME)).getConnection();
            run(connection, "CREATE TABLE t (" + columns + ")", List.of());
            return i -> run(connection, "INSERT INTO t VALUES (?, ?)", List.of(i, value.apply(i)));
        };
    }

    private static Way<SqlService> definitions(String definition) {
        return cluster -> {
            Connection connection = new QuorateDataSource(cluster.client(LONG_NAME)).getConnection();
            run(connection, "CREATE TABLE t (id INT)", List.of());
            return i -> run(connection, definition.formatted(i), List.of());
        };
    }

    private static void run(Connection connection, String sql, List<Object> parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            statement.execute();
        }
    }

    private static <S extends Service> void measure(String service, Supplier<S> services, Map<String, Way<S>> ways)
            throws SQLException {
        for (Map.Entry<String, Way<S>> way : ways.entrySet()) {
            try (SoloCluster<S> cluster = SoloCluster.of(services)) {
                cluster.setMemoryBudget(BUDGET);
                Adder adder = way.getValue().prepare(cluster);
                // The first item loads classes, and makes what is there only once.
                adder.add(0);
                long heapBefore = heapUsed();
                long countedBefore = cluster.service().memoryUsed();
                int items = fill(adder);
                long heap = heapUsed();
                cluster.restart();
                heap = Math.max(heap, heapUsed()) - heapBefore;
                long counted = cluster.service().memoryUsed() - countedBefore;
                System.out.printf("%s, %s\t%d\t%d\t%d%n", service, way.getKey(), items, counted, heap);
            }
        }
    }

    private static int fill(Adder adder) throws SQLException {
        for (int number = 1; ; number++) {
            try {
                adder.add(number);
            } catch (RefusedException | SQLException e) {
                if (e instanceof SQLException failure && !"53100".equals(failure.getSQLState())) {
                    throw failure;
                }
                return number - 1;
            }
        }
    }

    private static long heapUsed() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static byte[] key(int number) {
        return key(number, Integer.BYTES);
    }

    private static byte[] key(int number, int length) {
        return ByteBuffer.allocate(length).putInt(number).array();
    }
}
