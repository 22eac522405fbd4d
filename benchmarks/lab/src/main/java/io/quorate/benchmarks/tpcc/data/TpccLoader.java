package io.quorate.benchmarks.tpcc.data;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Creates the TPC-C tables, and fills them with the initial data of clause 4.3.3 over four connections. Each part of
 * the data has a fixed seed, so the result does not depend on which connection loads it.
 */
public final class TpccLoader {
    private static final int CONNECTIONS = 4;
    private static final BigDecimal NOTHING = new BigDecimal("0.00");
    private static final BigDecimal FIRST_PAYMENT = new BigDecimal("10.00");
    private static final BigDecimal CREDIT_LIMIT = new BigDecimal("50000.00");

    private final TpccConnection session;
    private final TpccScale scale;
    private final TpccRandom random;
    private final LocalDateTime now = TpccConnection.now();

    private interface Part {
        void load(TpccLoader loader) throws SQLException;
    }

    private TpccLoader(TpccConnection session, TpccScale scale, long seed) {
        this.session = session;
        this.scale = scale;
        this.random = new TpccRandom(scale, seed);
    }

    /** Creates the tables and fills them. Only the dates differ between two loads. */
    public static void load(TpccDatabase database, TpccScale scale, Consumer<String> progress)
            throws SQLException, InterruptedException {
        TpccSchema.create(database);
        List<Part> parts = parts(scale);
        AtomicInteger taken = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        try (WorkerThreads workers = new WorkerThreads(CONNECTIONS, (member, stopped) -> {
            try (TpccConnection session = new TpccConnection(database)) {
                for (int part = taken.getAndIncrement();
                        part < parts.size() && !stopped.getAsBoolean();
                        part = taken.getAndIncrement()) {
                    parts.get(part).load(new TpccLoader(session, scale, part));
                    int count = done.incrementAndGet();
                    if (count % 10 == 0) {
                        progress.accept("Loaded " + count + " of " + parts.size() + " parts.");
                    }
                }
            }
        })) {
            workers.join();
        }
    }

    private static List<Part> parts(TpccScale scale) {
        List<Part> parts = new ArrayList<>();
        parts.add(TpccLoader::items);
        for (int w = 1; w <= scale.warehouses(); w++) {
            int warehouse = w;
            parts.add(loader -> loader.stock(warehouse));
            parts.add(loader -> loader.warehouse(warehouse));
            for (int d = 1; d <= TpccScale.DISTRICTS; d++) {
                int district = d;
                parts.add(loader -> loader.customers(warehouse, district));
                parts.add(loader -> loader.orders(warehouse, district));
            }
        }
        return parts;
    }

    private void items() throws SQLException {
        BulkInserter items = new BulkInserter(session, "item");
        for (int item = 1; item <= scale.items(); item++) {
            items.add(
                    item,
                    random.between(1, 10_000),
                    random.text(14, 24),
                    random.decimal(100, 10_000, 2),
                    random.description());
        }
        items.flush();
    }

    private void stock(int warehouse) throws SQLException {
        BulkInserter stock = new BulkInserter(session, "stock");
        for (int item = 1; item <= scale.items(); item++) {
            List<String> notes = Stream.generate(() -> random.text(24, 24))
                    .limit(TpccScale.DISTRICTS)
                    .toList();
            stock.add(warehouse, item, random.between(10, 100), notes, 0, 0, 0, random.description());
        }
        stock.flush();
    }

    private void warehouse(int warehouse) throws SQLException {
        BigDecimal paid = FIRST_PAYMENT.multiply(BigDecimal.valueOf(scale.customers()));
        BulkInserter warehouses = new BulkInserter(session, "warehouse");
        warehouses.add(
                warehouse,
                random.text(6, 10),
                address(),
                tax(),
                paid.multiply(BigDecimal.valueOf(TpccScale.DISTRICTS)));
        warehouses.flush();
        BulkInserter districts = new BulkInserter(session, "district");
        for (int district = 1; district <= TpccScale.DISTRICTS; district++) {
            districts.add(warehouse, district, random.text(6, 10), address(), tax(), paid, scale.customers() + 1);
        }
        districts.flush();
    }

    private void customers(int warehouse, int district) throws SQLException {
        BulkInserter customers = new BulkInserter(session, "customer");
        BulkInserter history = new BulkInserter(session, "history");
        for (int customer = 1; customer <= scale.customers(); customer++) {
            List<Object> key = List.of(warehouse, district, customer);
            List<Object> name = List.of(random.text(8, 16), "OE", random.lastNameOf(customer));
            List<Object> terms = List.of(random.percent(10) ? "BC" : "GC", CREDIT_LIMIT, random.decimal(0, 5000, 4));
            List<Object> account = List.of(FIRST_PAYMENT.negate(), FIRST_PAYMENT, 1, 0);
            customers.add(key, name, address(), random.digits(16), now, terms, account, random.text(300, 500));
            history.add(key, 1, warehouse, district, now, FIRST_PAYMENT, random.text(12, 24));
        }
        customers.flush();
        history.flush();
    }

    private void orders(int warehouse, int district) throws SQLException {
        BulkInserter orders = new BulkInserter(session, "orders");
        BulkInserter lines = new BulkInserter(session, "order_line");
        BulkInserter waiting = new BulkInserter(session, "new_order");
        int[] customers = random.shuffled(scale.customers());
        for (int order = 1; order <= customers.length; order++) {
            List<Object> key = List.of(warehouse, district, order);
            boolean delivered = order <= scale.deliveredOrders();
            int count = random.between(5, 15);
            Object carrier = delivered ? random.between(1, 10) : new TpccConnection.Null(Types.INTEGER);
            Object date = delivered ? now : new TpccConnection.Null(Types.TIMESTAMP);
            orders.add(key, customers[order - 1], now, carrier, count, 1);
            for (int line = 1; line <= count; line++) {
                BigDecimal amount = delivered ? NOTHING : random.decimal(1, 999_999, 2);
                lines.add(key, line, random.between(1, scale.items()), warehouse, date, 5, amount, random.text(24, 24));
            }
            if (!delivered) {
                waiting.add(key);
            }
        }
        orders.flush();
        lines.flush();
        waiting.flush();
    }

    private List<String> address() {
        return List.of(
                random.text(10, 20),
                random.text(10, 20),
                random.text(10, 20),
                random.text(2, 2),
                random.digits(4) + "11111");
    }

    private BigDecimal tax() {
        return random.decimal(0, 2000, 4);
    }
}
