package io.quorate.sql.h2;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Engine;
import io.quorate.sql.engine.Memory;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.engine.Snapshot;
import io.quorate.sql.h2.internals.TextCache;
import io.quorate.sql.schema.Alteration;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.Token;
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
public final class H2Engine implements Engine {
    static final String INDEX_PREFIX = "$index ";

    private static final int MOST_SNAPSHOTS = 512;
    private static final String VERSION = "2.5.252";
    private static final String SETTINGS = ";DB_CLOSE_ON_EXIT=FALSE;TRACE_LEVEL_FILE=0;TRACE_LEVEL_SYSTEM_OUT=0"
            + ";ANALYZE_AUTO=0;QUERY_CACHE_SIZE=0;DEFAULT_TABLE_ENGINE=" + OrderedTables.class.getName();

    private final String url = "jdbc:h2:mem:quorate-" + UUID.randomUUID();
    private final String password = UUID.randomUUID().toString();
    private final Translations translations = new Translations();
    private final Locks locks = new Locks();
    private final Storage storage = new Storage();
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
            TextCache.disable();
            administrator = new H2Session(first, locks, storage, translations);
            TransactionSlots.enlarge(administrator.local);
            setUp();
            owner = connect("OWNER");
        } catch (SQLException e) {
            throw new LocalFailureException("H2 did not start", e);
        }
        define(
                administrator,
                Context.unbounded(),
                "CREATE TABLE " + Token.quoted(Translator.ONE_ROW) + " (X INT PRIMARY KEY)");
        define(Context.unbounded(), "INSERT INTO " + Token.quoted(Translator.ONE_ROW) + " VALUES (1)");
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
    public Snapshot snapshot() {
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
    public boolean alter(Alteration change, Schema schema, Context context, Runnable check) {
        H2Alteration alteration = new H2Alteration(this, owner, storage, change);
        if (alteration.isPossible()) {
            alteration.apply(check);
        }
        return alteration.isPossible();
    }

    @Override
    public void create(Table table, Schema schema, Context context) {
        String name = Token.quoted(table.name());
        List<String> columns = new ArrayList<>();
        table.fields().forEach(field -> columns.add(column(table, field, schema)));
        List<String> order = new ArrayList<>(table.storedColumns());
        if (table.primaryKey().isEmpty()) {
            // Times in different zones can compare as equal. Only identical rows may tie in the table's order, so a
            // hidden column with the time's text breaks the tie.
            for (Field field : table.fields()) {
                SqlType type = field.type().type();
                if (!field.isComputed()
                        && (type == SqlType.TIMESTAMP_WITH_TIME_ZONE || type == SqlType.TIME_WITH_TIME_ZONE)) {
                    order.add("$" + field.name());
                    columns.add(Token.quoted("$" + field.name()) + " VARCHAR INVISIBLE GENERATED ALWAYS AS (CAST("
                            + Token.quoted(field.name()) + " AS VARCHAR))");
                }
            }
        }
        // H2 evaluates the constant parts of formulas as it creates the table.
        chargeFormulas(table, 1, context);
        define(administrator, context, "CREATE TABLE " + name + " (" + String.join(", ", columns) + ")");
        table(table.name()).measure(new StoredValues(table), storage);
        // The first index is the one that orders the table.
        define(
                context,
                table.primaryKey()
                        .map(key -> constraint(table, key, key.sql()))
                        .orElse("CREATE INDEX " + Token.quoted("$order " + table.name()) + " ON " + name
                                + Token.quoted(order)));
        for (Rule.Key key : table.rules(Rule.Key.class)) {
            if (!key.primary()) {
                add(table, key, true);
            }
        }
        for (Rule.Index index : table.rules(Rule.Index.class)) {
            add(table, index, true);
        }
        for (Rule.Check check : table.rules(Rule.Check.class)) {
            define(
                    context,
                    constraint(
                            table,
                            check,
                            "CHECK (" + formula(check.condition(), table, Shape.Kind.BOOLEAN, schema) + ")"));
        }
    }

    @Override
    public void link(Table table, boolean verify) {
        List<Rule.Reference> references = table.rules(Rule.Reference.class);
        // H2 lets foreign keys share indexes, in a way that depends on the order in which they are added. Adding them
        // all again makes that independent of the table's history.
        references.forEach(reference -> drop(table, reference));
        references.forEach(reference -> add(table, reference, verify));
    }

    /** Adds a key, an index or a foreign key. Only a foreign key can be added without verifying the existing rows. */
    void add(Table table, Rule rule, boolean verify) {
        define(
                Context.unbounded(),
                rule instanceof Rule.Index index
                        ? index.sql(INDEX_PREFIX + index.name(), table.name())
                        : constraint(
                                table,
                                rule,
                                rule instanceof Rule.Key key
                                        ? key.sql()
                                        : ((Rule.Reference) rule).sql() + (verify ? "" : " NOCHECK")));
    }

    /** Drops a rule if the table has it. */
    void drop(Table table, Rule rule) {
        define(
                Context.unbounded(),
                rule instanceof Rule.Index
                        ? "DROP INDEX IF EXISTS " + Token.quoted(INDEX_PREFIX + rule.name())
                        : "ALTER TABLE " + Token.quoted(table.name()) + " DROP CONSTRAINT IF EXISTS "
                                + Token.quoted(rule.name()));
    }

    @Override
    public void drop(String table) {
        define(Context.unbounded(), "DROP TABLE IF EXISTS " + Token.quoted(table) + " CASCADE");
    }

    @Override
    public void load(Table table, List<String> columns, List<@Nullable Object[]> rows, Context context) {
        chargeFormulas(table, rows.size(), context);
        String sql = "INSERT INTO " + Token.quoted(table.name()) + " " + Token.quoted(columns) + " VALUES ("
                + String.join(", ", Collections.nCopies(columns.size(), "?")) + ")";
        try {
            new Run(owner, context, 0, false).call(() -> {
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
    public void scan(Table table, List<String> columns, Consumer<@Nullable Object[]> rows) {
        String sql = columns.stream().map(Token::quoted).collect(Collectors.joining(", ", "SELECT ", "")) + " FROM "
                + Token.quoted(table.name()) + " USE INDEX ()";
        owner.local.setLazyQueryExecution(true);
        try {
            new Run(owner, Context.unbounded(), 0, false).call(() -> {
                try (Statement statement = owner.connection.createStatement();
                        ResultSet result = statement.executeQuery(sql)) {
                    Results.read(result, rows);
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
    public Memory memory() {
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

    OrderedTable table(String name) {
        return (OrderedTable) owner.local.getDatabase().getMainSchema().getTableOrView(owner.local, name);
    }

    private void setUp() throws SQLException {
        try (Statement statement = administrator.connection.createStatement()) {
            statement.execute("CREATE USER OWNER PASSWORD " + Token.literal(password));
            statement.execute("GRANT ALTER ANY SCHEMA TO OWNER");
            statement.execute("CREATE USER CLIENT PASSWORD " + Token.literal(password));
            statement.execute("GRANT SELECT, INSERT, UPDATE, DELETE ON SCHEMA PUBLIC TO CLIENT");
            for (Method method : Builtins.class.getMethods()) {
                String name = method.getName();
                if (method.getDeclaringClass() == Builtins.class) {
                    statement.execute("CREATE ALIAS IF NOT EXISTS " + Translator.builtin(name)
                            + (Builtins.VOLATILE.contains(name) ? "" : " DETERMINISTIC") + " FOR "
                            + Token.literal(Builtins.class.getName() + "." + name));
                }
            }
        }
    }

    private H2Session connect(String user) throws SQLException {
        JdbcConnection connection = new JdbcConnection(url, new Properties(), user, password, true);
        connections.add(connection);
        return new H2Session(connection, locks, storage, translations);
    }

    private void define(Context context, String sql) {
        define(owner, context, sql);
    }

    private static void define(H2Session session, Context context, String sql) {
        new Run(session, context, 0, true).call(() -> {
            try (Statement statement = session.connection.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    private static void chargeFormulas(Table table, int rows, Context context) {
        if (context.isCorrected()) {
            context.afford((double) rows * Quotients.stepsPerRow(table));
        }
    }

    private static String constraint(Table table, Rule rule, String body) {
        return "ALTER TABLE " + Token.quoted(table.name()) + " ADD CONSTRAINT " + Token.quoted(rule.name()) + " "
                + body;
    }

    private static String column(Table table, Field field, Schema schema) {
        String filling = "";
        if (field.identity() != null) {
            filling = " DEFAULT " + Translator.next(Schema.counter(table.name(), field.name()));
        } else if (field.formula() != null) {
            filling = (field.always() ? " GENERATED ALWAYS AS (" : " DEFAULT (")
                    + formula(field.formula(), table, Shape.of(field.type()).kind(), schema) + ")";
        }
        return Token.quoted(field.name()) + " " + Translator.type(field.type()) + filling
                + (field.nullable() ? "" : " NOT NULL");
    }

    private static String formula(Formula formula, Table table, Shape.Kind target, Schema schema) {
        Scope scope = new Scope(schema);
        StatementShapes shapes = new StatementShapes(List.of(), Semantics.FIRST_RELEASE);
        shapes.formula(formula, table, target, scope);
        // A restore computes a generated column again, so the meaning of a formula must never change.
        return new Translator(schema, List.of(), shapes, true, false).write(formula.value(), scope);
    }
}
