package io.quorate.benchmarks.tpcc;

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
final class Loader {
    private static final int CONNECTIONS = 4;
    private static final BigDecimal NOTHING = new BigDecimal("0.00");
    private static final BigDecimal FIRST_PAYMENT = new BigDecimal("10.00");
    private static final BigDecimal CREDIT_LIMIT = new BigDecimal("50000.00");

    private final Session session;
    private final Scale scale;
    private final Dice dice;
    private final LocalDateTime now = Session.now();

    private interface Part {
        void load(Loader loader) throws SQLException;
    }

    private Loader(Session session, Scale scale, long seed) {
        this.session = session;
        this.scale = scale;
        this.dice = new Dice(scale, seed);
    }

    /** Creates the tables and fills them. Only the dates differ between two loads. */
    static void load(Database database, Scale scale, Consumer<String> progress)
            throws SQLException, InterruptedException {
        Schema.create(database);
        List<Part> parts = parts(scale);
        AtomicInteger taken = new AtomicInteger();
        AtomicInteger done = new AtomicInteger();
        try (Crew crew = new Crew(CONNECTIONS, (member, stopped) -> {
            try (Session session = new Session(database)) {
                for (int part = taken.getAndIncrement();
                        part < parts.size() && !stopped.getAsBoolean();
                        part = taken.getAndIncrement()) {
                    parts.get(part).load(new Loader(session, scale, part));
                    int count = done.incrementAndGet();
                    if (count % 10 == 0) {
                        progress.accept("Loaded " + count + " of " + parts.size() + " parts.");
                    }
                }
            }
        })) {
            crew.join();
        }
    }

    private static List<Part> parts(Scale scale) {
        List<Part> parts = new ArrayList<>();
        parts.add(Loader::items);
        for (int w = 1; w <= scale.warehouses(); w++) {
            int warehouse = w;
            parts.add(loader -> loader.stock(warehouse));
            parts.add(loader -> loader.warehouse(warehouse));
            for (int d = 1; d <= Scale.DISTRICTS; d++) {
                int district = d;
                parts.add(loader -> loader.customers(warehouse, district));
                parts.add(loader -> loader.orders(warehouse, district));
            }
        }
        return parts;
    }

    private void items() throws SQLException {
        Inserter items = new Inserter(session, "item");
        for (int item = 1; item <= scale.items(); item++) {
            items.add(
                    item, dice.between(1, 10_000), dice.text(14, 24), dice.decimal(100, 10_000, 2), dice.description());
        }
        items.flush();
    }

    private void stock(int warehouse) throws SQLException {
        Inserter stock = new Inserter(session, "stock");
        for (int item = 1; item <= scale.items(); item++) {
            List<String> notes = Stream.generate(() -> dice.text(24, 24))
                    .limit(Scale.DISTRICTS)
                    .toList();
            stock.add(warehouse, item, dice.between(10, 100), notes, 0, 0, 0, dice.description());
        }
        stock.flush();
    }

    private void warehouse(int warehouse) throws SQLException {
        BigDecimal paid = FIRST_PAYMENT.multiply(BigDecimal.valueOf(scale.customers()));
        Inserter warehouses = new Inserter(session, "warehouse");
        warehouses.add(
                warehouse, dice.text(6, 10), address(), tax(), paid.multiply(BigDecimal.valueOf(Scale.DISTRICTS)));
        warehouses.flush();
        Inserter districts = new Inserter(session, "district");
        for (int district = 1; district <= Scale.DISTRICTS; district++) {
            districts.add(warehouse, district, dice.text(6, 10), address(), tax(), paid, scale.customers() + 1);
        }
        districts.flush();
    }

    private void customers(int warehouse, int district) throws SQLException {
        Inserter customers = new Inserter(session, "customer");
        Inserter history = new Inserter(session, "history");
        for (int customer = 1; customer <= scale.customers(); customer++) {
            List<Object> key = List.of(warehouse, district, customer);
            List<Object> name = List.of(dice.text(8, 16), "OE", dice.lastNameOf(customer));
            List<Object> terms = List.of(dice.percent(10) ? "BC" : "GC", CREDIT_LIMIT, dice.decimal(0, 5000, 4));
            List<Object> account = List.of(FIRST_PAYMENT.negate(), FIRST_PAYMENT, 1, 0);
            customers.add(key, name, address(), dice.digits(16), now, terms, account, dice.text(300, 500));
            history.add(key, 1, warehouse, district, now, FIRST_PAYMENT, dice.text(12, 24));
        }
        customers.flush();
        history.flush();
    }

    private void orders(int warehouse, int district) throws SQLException {
        Inserter orders = new Inserter(session, "orders");
        Inserter lines = new Inserter(session, "order_line");
        Inserter waiting = new Inserter(session, "new_order");
        int[] customers = dice.shuffled(scale.customers());
        for (int order = 1; order <= customers.length; order++) {
            List<Object> key = List.of(warehouse, district, order);
            boolean delivered = order <= scale.deliveredOrders();
            int count = dice.between(5, 15);
            Object carrier = delivered ? dice.between(1, 10) : new Session.Null(Types.INTEGER);
            Object date = delivered ? now : new Session.Null(Types.TIMESTAMP);
            orders.add(key, customers[order - 1], now, carrier, count, 1);
            for (int line = 1; line <= count; line++) {
                BigDecimal amount = delivered ? NOTHING : dice.decimal(1, 999_999, 2);
                lines.add(key, line, dice.between(1, scale.items()), warehouse, date, 5, amount, dice.text(24, 24));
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
                dice.text(10, 20), dice.text(10, 20), dice.text(10, 20), dice.text(2, 2), dice.digits(4) + "11111");
    }

    private BigDecimal tax() {
        return dice.decimal(0, 2000, 4);
    }
}
