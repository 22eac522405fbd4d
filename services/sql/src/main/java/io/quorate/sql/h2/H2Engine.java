package io.quorate.sql.h2;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.DatabaseMemory;
import io.quorate.sql.engine.EngineSnapshot;
import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.h2.internals.H2TextCache;
import io.quorate.sql.h2.internals.TransactionSlots;
import io.quorate.sql.h2.translate.DecimalDivisions;
import io.quorate.sql.h2.translate.H2ExpressionTranslator;
import io.quorate.sql.h2.translate.H2TranslationCache;
import io.quorate.sql.h2.translate.StatementShapes;
import io.quorate.sql.h2.translate.ValueShape;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.InPlaceAlteration;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlToken;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.h2.jdbc.JdbcConnection;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The engine of the dialect {@code h2}: an H2 database in this process's memory, which has no files and which no other
 * user can reach.
 *
 * <p>It accepts exactly one version of H2, because it relies on H2's private classes and because H2's plans decide what
 * a statement costs. Clients' statements run as a user that may only read and change rows.
 */
public final class H2Engine implements SqlEngine {
    static final String INDEX_PREFIX = "$index ";

    private static final int MOST_SNAPSHOTS = 512;
    private static final String VERSION = "2.5.252";
    private static final String SETTINGS = ";DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0;TRACE_LEVEL_SYSTEM_OUT=0"
            + ";ANALYZE_AUTO=0;QUERY_CACHE_SIZE=0;DEFAULT_TABLE_ENGINE=" + DeterministicTableEngine.class.getName();

    private final String url = "jdbc:h2:mem:quorate-" + UUID.randomUUID();
    private final String password = UUID.randomUUID().toString();
    private final H2TranslationCache translations = new H2TranslationCache();
    private final H2RowLocks locks = new H2RowLocks();
    private final StorageAccounting storage = new StorageAccounting();
    private final List<JdbcConnection> connections = new ArrayList<>();
    private final H2Snapshots snapshots = new H2Snapshots(this::open);
    /**
     * The session that sets the database up and creates empty tables, which only an administrator may do with a table
     * engine. It never touches a row.
     */
    private final H2Session administrator;

    /**
     * The session that indexes and fills tables. It evaluates their defaults and checks, which clients wrote, so it is
     * not an administrator.
     */
    private final H2Session owner;

    public H2Engine() {
        try {
            JdbcConnection first =
                    new JdbcConnection(url + SETTINGS, new Properties(), "ADMINISTRATOR", password, false);
            String version = first.getMetaData().getDatabaseProductVersion();
            if (!version.startsWith(VERSION + " ")) {
                first.close();
                throw new ConfigurationException(
                        "The SQL service needs H2 " + VERSION + ", but the class path has " + version + ".");
            }
            connections.add(first);
            H2TextCache.disable();
            administrator = new H2Session(first, locks, storage, translations);
            TransactionSlots.enlarge(administrator.local);
            setUp();
            owner = connect("OWNER");
        } catch (SQLException e) {
            throw new LocalFailureException("H2 did not start", e);
        }
        define(
                administrator,
                StatementContext.unbounded(),
                "CREATE TABLE " + SqlToken.quoted(H2ExpressionTranslator.ONE_ROW) + " (X INT PRIMARY KEY)");
        define(
                StatementContext.unbounded(),
                "INSERT INTO " + SqlToken.quoted(H2ExpressionTranslator.ONE_ROW) + " VALUES (1)");
        owner.commit();
    }

    @Override
    public String dialect() {
        return "h2";
    }

    @Override
    public boolean isPrivate() {
        return true;
    }

    @Override
    public H2Session open() {
        try {
            return connect("CLIENT");
        } catch (SQLException e) {
            throw new LocalFailureException("H2 gave no connection", e);
        }
    }

    @Override
    public EngineSnapshot snapshot() {
        return snapshots.open();
    }

    @Override
    public int mostSnapshots() {
        return MOST_SNAPSHOTS;
    }

    @Override
    public boolean createsBesideSnapshots() {
        return true;
    }

    @Override
    public boolean storesComputedColumns() {
        return false;
    }

    @Override
    public boolean alter(InPlaceAlteration change, DatabaseSchema schema, StatementContext context, Runnable check) {
        H2TableAlteration alteration = new H2TableAlteration(this, owner, storage, change);
        if (alteration.isPossible()) {
            alteration.apply(check);
        }
        return alteration.isPossible();
    }

    @Override
    public void create(TableDefinition table, DatabaseSchema schema, StatementContext context) {
        String name = SqlToken.quoted(table.name());
        List<String> columns = new ArrayList<>();
        table.fields().forEach(field -> columns.add(column(table, field, schema)));
        List<String> order = new ArrayList<>(table.storedColumns());
        if (table.primaryKey().isEmpty()) {
            // Times in different zones can compare as equal. Only identical rows may tie in the table's order, so a
            // hidden column with the time's text breaks the tie.
            for (ColumnDefinition field : table.fields()) {
                SqlType type = field.type().type();
                if (!field.isComputed()
                        && (type == SqlType.TIMESTAMP_WITH_TIME_ZONE || type == SqlType.TIME_WITH_TIME_ZONE)) {
                    order.add("$" + field.name());
                    columns.add(SqlToken.quoted("$" + field.name()) + " VARCHAR INVISIBLE GENERATED ALWAYS AS (CAST("
                            + SqlToken.quoted(field.name()) + " AS VARCHAR))");
                }
            }
        }
        // H2 evaluates the constant parts of formulas as it creates the table.
        chargeFormulas(table, 1, context);
        define(administrator, context, "CREATE TABLE " + name + " (" + String.join(", ", columns) + ")");
        table(table.name()).measure(new RowMeasurer(table), storage);
        // The first index is the one that orders the table.
        define(
                context,
                table.primaryKey()
                        .map(key -> constraint(table, key, key.sql()))
                        .orElse("CREATE INDEX " + SqlToken.quoted("$order " + table.name()) + " ON " + name
                                + SqlToken.quoted(order)));
        for (ConstraintOrIndex.Key key : table.rules(ConstraintOrIndex.Key.class)) {
            if (!key.primary()) {
                add(table, key, true);
            }
        }
        for (ConstraintOrIndex.Index index : table.rules(ConstraintOrIndex.Index.class)) {
            add(table, index, true);
        }
        for (ConstraintOrIndex.Check check : table.rules(ConstraintOrIndex.Check.class)) {
            define(
                    context,
                    constraint(
                            table,
                            check,
                            "CHECK (" + formula(check.condition(), table, ValueShape.Kind.BOOLEAN, schema) + ")"));
        }
    }

    @Override
    public void link(TableDefinition table, boolean verify) {
        List<ConstraintOrIndex.ForeignKey> references = table.rules(ConstraintOrIndex.ForeignKey.class);
        // H2 lets foreign keys share indexes, in a way that depends on the order in which they are added. Adding them
        // all again makes that independent of the table's history.
        references.forEach(reference -> drop(table, reference));
        references.forEach(reference -> add(table, reference, verify));
    }

    /** Adds a key, an index or a foreign key. Only a foreign key can be added without verifying the existing rows. */
    void add(TableDefinition table, ConstraintOrIndex rule, boolean verify) {
        define(
                StatementContext.unbounded(),
                rule instanceof ConstraintOrIndex.Index index
                        ? index.sql(INDEX_PREFIX + index.name(), table.name())
                        : constraint(
                                table,
                                rule,
                                rule instanceof ConstraintOrIndex.Key key
                                        ? key.sql()
                                        : ((ConstraintOrIndex.ForeignKey) rule).sql() + (verify ? "" : " NOCHECK")));
    }

    /** Drops a rule if the table has it. */
    void drop(TableDefinition table, ConstraintOrIndex rule) {
        define(
                StatementContext.unbounded(),
                rule instanceof ConstraintOrIndex.Index
                        ? "DROP INDEX IF EXISTS " + SqlToken.quoted(INDEX_PREFIX + rule.name())
                        : "ALTER TABLE " + SqlToken.quoted(table.name()) + " DROP CONSTRAINT IF EXISTS "
                                + SqlToken.quoted(rule.name()));
    }

    @Override
    public void drop(String table) {
        define(StatementContext.unbounded(), "DROP TABLE IF EXISTS " + SqlToken.quoted(table) + " CASCADE");
    }

    @Override
    public void load(
            TableDefinition table, List<String> columns, List<@Nullable Object[]> rows, StatementContext context) {
        chargeFormulas(table, rows.size(), context);
        String sql = "INSERT INTO " + SqlToken.quoted(table.name()) + " " + SqlToken.quoted(columns) + " VALUES ("
                + String.join(", ", Collections.nCopies(columns.size(), "?")) + ")";
        try {
            new H2Call(owner, context, 0, false).execute(() -> {
                try (PreparedStatement insert = owner.connection.prepareStatement(sql)) {
                    for (@Nullable Object[] row : rows) {
                        H2Session.bind(insert, Arrays.asList(row));
                        insert.executeUpdate();
                    }
                }
                return true;
            });
            owner.commit();
        } finally {
            owner.rollBack();
        }
    }

    @Override
    public void scan(TableDefinition table, List<String> columns, Consumer<@Nullable Object[]> rows) {
        String sql = columns.stream().map(SqlToken::quoted).collect(Collectors.joining(", ", "SELECT ", "")) + " FROM "
                + SqlToken.quoted(table.name()) + " USE INDEX ()";
        owner.local.setLazyQueryExecution(true);
        try {
            new H2Call(owner, StatementContext.unbounded(), 0, false).execute(() -> {
                try (Statement statement = owner.connection.createStatement();
                        ResultSet result = statement.executeQuery(sql)) {
                    H2ResultReader.read(result, rows);
                }
                return true;
            });
        } finally {
            owner.local.setLazyQueryExecution(false);
            owner.rollBack();
        }
    }

    @Override
    public void setQuota(long bytes) {
        storage.setQuota(bytes);
    }

    @Override
    public long storedBytes() {
        return storage.committed();
    }

    @Override
    public DatabaseMemory memory() {
        return storage.memory;
    }

    @Override
    public long heapBytes(String table) {
        return storage.heapBytes(table(table));
    }

    @Override
    public void close() {
        // H2 discards an in-memory database when its last connection closes.
        for (JdbcConnection connection : connections) {
            try {
                connection.close();
            } catch (SQLException e) {
                LoggerFactory.getLogger(H2Engine.class).debug("A connection to H2 did not close", e);
            }
        }
        connections.clear();
    }

    DeterministicTable table(String name) {
        return (DeterministicTable) owner.local.getDatabase().getMainSchema().getTableOrView(owner.local, name);
    }

    private void setUp() throws SQLException {
        try (Statement statement = administrator.connection.createStatement()) {
            statement.execute("CREATE USER OWNER PASSWORD " + SqlToken.literal(password));
            statement.execute("GRANT ALTER ANY SCHEMA TO OWNER");
            statement.execute("CREATE USER CLIENT PASSWORD " + SqlToken.literal(password));
            statement.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON SCHEMA PUBLIC TO CLIENT");
            for (Method method : MeteredDeterministicFunctions.class.getMethods()) {
                String name = method.getName();
                if (method.getDeclaringClass() == MeteredDeterministicFunctions.class) {
                    statement.execute("CREATE ALIAS IF NOT EXISTS " + H2ExpressionTranslator.builtin(name)
                            + (MeteredDeterministicFunctions.VOLATILE.contains(name) ? "" : " DETERMINISTIC") + " FOR "
                            + SqlToken.literal(MeteredDeterministicFunctions.class.getName() + "." + name));
                }
            }
        }
    }

    private H2Session connect(String user) throws SQLException {
        JdbcConnection connection = new JdbcConnection(url, new Properties(), user, password, true);
        connections.add(connection);
        return new H2Session(connection, locks, storage, translations);
    }

    private void define(StatementContext context, String sql) {
        define(owner, context, sql);
    }

    private static void define(H2Session session, StatementContext context, String sql) {
        new H2Call(session, context, 0, true).execute(() -> {
            try (Statement statement = session.connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    private static void chargeFormulas(TableDefinition table, int rows, StatementContext context) {
        if (context.usesCurrentRules()) {
            context.afford((double) rows * DecimalDivisions.stepsPerRow(table));
        }
    }

    private static String constraint(TableDefinition table, ConstraintOrIndex rule, String body) {
        return "ALTER TABLE " + SqlToken.quoted(table.name()) + " ADD CONSTRAINT " + SqlToken.quoted(rule.name()) + " "
                + body;
    }

    private static String column(TableDefinition table, ColumnDefinition field, DatabaseSchema schema) {
        String filling = "";
        if (field.identity() != null) {
            filling = " DEFAULT " + H2ExpressionTranslator.next(DatabaseSchema.counter(table.name(), field.name()));
        } else if (field.formula() != null) {
            filling = (field.always() ? " GENERATED ALWAYS AS (" : " DEFAULT (")
                    + formula(
                            field.formula(), table, ValueShape.of(field.type()).kind(), schema) + ")";
        }
        return SqlToken.quoted(field.name()) + " " + H2ExpressionTranslator.type(field.type()) + filling
                + (field.nullable() ? "" : " NOT NULL");
    }

    private static String formula(
            SchemaExpression formula, TableDefinition table, ValueShape.Kind target, DatabaseSchema schema) {
        TableNameScope scope = new TableNameScope(schema);
        StatementShapes shapes = new StatementShapes(List.of(), StatementSemantics.FIRST_RELEASE);
        shapes.formula(formula, table, target, scope);
        // A restore computes a generated column again, so the meaning of a formula must never change.
        return new H2ExpressionTranslator(schema, List.of(), shapes, true, false).write(formula.value(), scope);
    }
}
