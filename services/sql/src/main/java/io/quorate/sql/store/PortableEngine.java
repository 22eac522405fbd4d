package io.quorate.sql.store;

import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Engine;
import io.quorate.sql.engine.Memory;
import io.quorate.sql.engine.Session;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Names;
import io.quorate.sql.portable.Refusal;
import io.quorate.sql.portable.Type;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A replica's database under the portable dialect. It starts empty: whatever an earlier run left is dropped. */
public final class PortableEngine implements Engine {
    public static final String DIALECT = "portable";

    private static final int LOAD_ROWS = 4096;
    private static final int UNANALYZED_ROWS = 200;

    /** A foreign key, with the table that has it. */
    record Child(Stored table, Rule.Reference reference) {}

    /** Work on the database, whose failure is this replica's alone. */
    interface Work {
        void run() throws SQLException;
    }

    final Links links;
    final SeenKeys seen = new SeenKeys();
    final Plans plans = new Plans();

    private final SortedMap<String, Stored> tables = new TreeMap<>();
    private final Map<String, List<Child>> children = new HashMap<>();
    private final Map<Stored.Key, Session> locks = new HashMap<>();
    private final Memory memory = new Memory();
    private final PortableSession own;
    private final boolean isPrivate;
    private long lastRow;
    private long quota = Long.MAX_VALUE;
    private long storedBytes;
    private long commits;

    public PortableEngine(Location location) {
        isPrivate = location.isPrivate();
        links = new Links(location);
        own = new PortableSession(this, locks);
    }

    @Override
    public String dialect() {
        return DIALECT;
    }

    @Override
    public boolean isPrivate() {
        return isPrivate;
    }

    @Override
    public Session open() {
        return new PortableSession(this, locks);
    }

    @Override
    public void create(Table table, Schema schema, Context context) {
        Stored stored = new Stored(table, schema);
        RowMaker.requireSupported(stored);
        call(() -> links.create(table.name(), stored.definitions(links.vendor)));
        tables.put(table.name(), stored);
        children.clear();
    }

    @Override
    public void link(Table table, boolean verify) {
        Stored child = table(table.name());
        for (Rule.Reference reference : table.rules(Rule.Reference.class)) {
            Stored parent = table(reference.parent());
            int[] from = child.places(reference.columns());
            int[] to = parent.places(reference.parentColumns());
            StringJoiner equal = new StringJoiner(" AND ");
            for (int i = 0; i < from.length; i++) {
                if (!child.types
                        .get(from[i])
                        .sql()
                        .equals(parent.types.get(to[i]).sql())) {
                    throw Refusal.of("The foreign key " + reference.name() + ", between columns of different types,");
                }
                equal.add("p." + Names.quoted(reference.parentColumns().get(i)) + " = c."
                        + Names.quoted(reference.columns().get(i)));
            }
            if (verify && child.rows > 0) {
                String orphans = "SELECT 1 FROM " + child.name + " c WHERE " + child.list(from, " IS NOT NULL", " AND ")
                        + " AND NOT EXISTS (SELECT 1 FROM " + parent.name + " p WHERE " + equal
                        + ") FETCH FIRST 1 ROWS ONLY";
                own.reader(Context.unbounded()).query(new Bind(orphans, List.of(), List.of()), List.of(), 1, row -> {
                    throw Integrity.orphan(child, reference, true);
                });
            }
        }
    }

    @Override
    public void drop(String table) {
        Stored dropped = tables.remove(table);
        if (dropped != null) {
            storedBytes -= dropped.bytes;
            memory.addCommitted(-dropped.heapBytes);
            children.clear();
            call(() -> links.drop(table));
        }
    }

    @Override
    public void load(Table table, List<String> columns, List<@Nullable Object[]> rows, Context context) {
        Stored stored = table(table.name());
        int[] places = stored.places(columns);
        // A table may be rebuilt however long it is: the work is linear, and only a part is held at a time.
        Reader reader = own.reader(new Context(context.draws(), Long.MAX_VALUE));
        RowMaker maker = new RowMaker(reader, stored);
        try {
            for (int from = 0; from < rows.size(); from += LOAD_ROWS) {
                List<Integrity.Change> part = new ArrayList<>();
                for (@Nullable Object[] given : rows.subList(from, Math.min(rows.size(), from + LOAD_ROWS))) {
                    @Nullable Object[] row = maker.blank();
                    IntStream.range(0, places.length).forEach(i -> row[places[i]] = given[i]);
                    part.add(new Integrity.Change(null, maker.finish(row, context.isBounded())));
                }
                new Integrity(reader).write(stored, part, context.isBounded());
                if (context.isBounded()) {
                    requireRoom(reader.writes, 0, 0, 0);
                }
                own.commit();
            }
        } finally {
            own.rollBack();
        }
    }

    @Override
    public void scan(Table table, Consumer<@Nullable Object[]> rows) {
        Stored stored = table(table.name());
        int[] places = stored.places(table.storedColumns());
        List<Type> types = stored.types(places);
        Bind all = new Bind(
                "SELECT " + stored.list(places, "", ", ") + " FROM " + stored.name + stored.orderBy(),
                List.of(),
                List.of());
        call(() -> links.free()
                .query(all, types, Double.POSITIVE_INFINITY, held -> rows.accept(Reader.read(types, held))));
    }

    @Override
    public void setQuota(long bytes) {
        quota = bytes;
    }

    @Override
    public long storedBytes() {
        return storedBytes;
    }

    @Override
    public Memory memory() {
        return memory;
    }

    @Override
    public long heapBytes(String table) {
        return table(table).heapBytes;
    }

    @Override
    public void close() {
        links.close();
    }

    Stored table(String name) {
        return Objects.requireNonNull(tables.get(name));
    }

    /** The foreign keys to a table, in the order of their tables' names and their own. */
    List<Child> children(Stored parent) {
        return children.computeIfAbsent(
                parent.table.name(),
                name -> tables.values().stream()
                        .flatMap(table -> table.table.rules(Rule.Reference.class).stream()
                                .map(reference -> new Child(table, reference)))
                        .filter(child -> child.reference().parent().equals(name))
                        .toList());
    }

    long commits() {
        return commits;
    }

    /** A table, a column or a right that has gone behind the replica's back is its failure, and no statement's. */
    void requireIntact() {
        for (Stored table : tables.values()) {
            call(() -> links.free()
                    .run("SELECT " + table.list(table.all(), "", ", ") + " FROM " + table.name + " WHERE 1 = 0"));
        }
    }

    long nextRow() {
        return ++lastRow;
    }

    /**
     * Refuses a transaction's writes since a mark, at which it had grown the rows so far, unless they fit the quota and
     * the memory budget. A statement that adds nothing may pass either.
     */
    void requireRoom(Writes writes, int mark, long growthBefore, long heapGrowthBefore) {
        long growth = writes.growth();
        if (growth > growthBefore && storedBytes + growth > quota) {
            throw SqlError.atQuota(quota);
        }
        long largestRow = writes.largestRowSince(mark);
        if (largestRow > 0 || !memory.rowsInHeap()) {
            memory.requireRowFits(largestRow);
            memory.requireRoom(heapGrowthBefore, writes.heapGrowth(), writes.written());
        }
    }

    void onCommitted(long growth, long heapGrowth, List<Stored> changed) {
        commits++;
        storedBytes += growth;
        memory.addCommitted(heapGrowth);
        changed.forEach(this::analyze);
    }

    private void analyze(Stored table) {
        String analysis = links.vendor.analysis(table.name);
        if (!analysis.isEmpty() && table.rows > 2 * table.analyzedRows + UNANALYZED_ROWS) {
            table.analyzedRows = table.rows;
            call(() -> links.free().run(analysis));
        }
    }

    void call(Work work) {
        try {
            work.run();
        } catch (SQLException e) {
            throw links.lost(e);
        }
    }
}
