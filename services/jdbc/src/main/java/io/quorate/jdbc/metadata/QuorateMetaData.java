package io.quorate.jdbc.metadata;

import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.results.QuorateResultSet;
import io.quorate.jdbc.session.ConnectionSession;
import io.quorate.jdbc.session.RowCursor;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The driver's database metadata. This class has the methods that describe the schema, which it asks a quorum of
 * replicas for; its superclasses have those with constant answers. There is one schema and no catalog.
 */
public final class QuorateMetaData extends AbsentObjectsMetaData {
    // Column offsets in the rows that the service returns.
    private static final int TABLE_NAME = 2;
    private static final int TABLE_TYPE = 3;
    private static final int NON_UNIQUE = 3;
    private static final int COLUMN_NAME = 3;
    private static final int DATA_TYPE = 4;
    private static final int TYPE_NAME = 5;
    private static final int COLUMN_SIZE = 6;
    private static final int DECIMAL_DIGITS = 8;

    private final Connection connection;
    private final ConnectionSession session;
    private final String url;
    private final String user;

    public QuorateMetaData(Connection connection, ConnectionSession session, String url, String user) {
        this.connection = connection;
        this.session = session;
        this.url = url;
        this.user = user;
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public String getURL() {
        return url;
    }

    @Override
    public String getUserName() {
        return user;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public ResultSet getSchemas() {
        return getSchemas(null, null);
    }

    @Override
    public ResultSet getSchemas(@Nullable String catalog, @Nullable String schema) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        if (isOurs(catalog, schema)) {
            rows.add(new @Nullable Object[] {MetadataTopic.SCHEMA, null});
        }
        return QuorateResultSet.of(MetadataTopic.columnsOf("TABLE_SCHEM TABLE_CATALOG"), rows);
    }

    @Override
    public ResultSet getTableTypes() {
        return QuorateResultSet.of(
                MetadataTopic.columnsOf("TABLE_TYPE"),
                List.of(new @Nullable Object[] {"TABLE"}, new @Nullable Object[] {"VIEW"}));
    }

    @Override
    public ResultSet getTypeInfo() {
        return TypeInfoRows.list();
    }

    @Override
    public ResultSet getTables(
            @Nullable String catalog, @Nullable String schema, @Nullable String table, String @Nullable [] types)
            throws SQLException {
        List<@Nullable Object[]> rows =
                lookUp(isOurs(catalog, schema), MetadataTopic.TABLES, table).drain();
        if (types != null) {
            List<String> wanted = Stream.of(types)
                    .map(type -> "BASE TABLE".equals(type) ? "TABLE" : type)
                    .toList();
            rows.removeIf(row -> !wanted.contains(String.valueOf(row[TABLE_TYPE])));
        }
        return QuorateResultSet.of(MetadataTopic.TABLES.columns(), rows);
    }

    @Override
    public ResultSet getColumns(
            @Nullable String catalog, @Nullable String schema, @Nullable String table, @Nullable String column)
            throws SQLException {
        return new QuorateResultSet(lookUp(isOurs(catalog, schema), MetadataTopic.COLUMNS, table, column), null);
    }

    @Override
    public ResultSet getPrimaryKeys(@Nullable String catalog, @Nullable String schema, @Nullable String table)
            throws SQLException {
        return new QuorateResultSet(lookUp(isOurs(catalog, schema), MetadataTopic.PRIMARY_KEYS, table), null);
    }

    @Override
    public ResultSet getIndexInfo(
            @Nullable String catalog,
            @Nullable String schema,
            @Nullable String table,
            boolean unique,
            boolean approximate)
            throws SQLException {
        List<@Nullable Object[]> rows =
                lookUp(isOurs(catalog, schema), MetadataTopic.INDEXES, table).drain();
        rows.removeIf(row -> unique && Objects.equals(row[NON_UNIQUE], true));
        return QuorateResultSet.of(MetadataTopic.INDEXES.columns(), rows);
    }

    @Override
    public ResultSet getImportedKeys(@Nullable String catalog, @Nullable String schema, @Nullable String table)
            throws SQLException {
        return getCrossReference(null, null, null, catalog, schema, table);
    }

    @Override
    public ResultSet getExportedKeys(@Nullable String catalog, @Nullable String schema, @Nullable String table)
            throws SQLException {
        return getCrossReference(catalog, schema, table, null, null, null);
    }

    @Override
    public ResultSet getCrossReference(
            @Nullable String parentCatalog,
            @Nullable String parentSchema,
            @Nullable String parent,
            @Nullable String childCatalog,
            @Nullable String childSchema,
            @Nullable String child)
            throws SQLException {
        boolean ours = isOurs(parentCatalog, parentSchema) && isOurs(childCatalog, childSchema);
        return new QuorateResultSet(lookUp(ours, MetadataTopic.FOREIGN_KEYS, parent, child), null);
    }

    /** The primary key, which identifies a row for as long as any scope lasts. */
    @Override
    public ResultSet getBestRowIdentifier(
            @Nullable String catalog, @Nullable String schema, String table, int scope, boolean nullable)
            throws SQLException {
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (var key : lookUp(isOurs(catalog, schema), MetadataTopic.PRIMARY_KEYS, table)
                .drain()) {
            for (var column : session.lookUp(MetadataTopic.COLUMNS, exactly(key[TABLE_NAME]), exactly(key[COLUMN_NAME]))
                    .drain()) {
                rows.add(new @Nullable Object[] {
                    bestRowSession,
                    column[COLUMN_NAME],
                    column[DATA_TYPE],
                    column[TYPE_NAME],
                    column[COLUMN_SIZE],
                    null,
                    column[DECIMAL_DIGITS],
                    bestRowNotPseudo
                });
            }
        }
        return QuorateResultSet.of(MetadataTopic.columnsOf(ROW_IDENTIFIER), rows);
    }

    private RowCursor lookUp(boolean ours, MetadataTopic topic, @Nullable String... arguments) throws SQLException {
        return ours ? session.lookUp(topic, arguments) : RowCursor.of(topic.columns(), List.of());
    }

    private static String exactly(@Nullable Object name) {
        return MetadataTopic.patternFor(String.valueOf(name));
    }

    /**
     * Whether a catalog and a schema pattern match this database. In JDBC an empty pattern asks for objects without a
     * schema, but tools use it to mean the default schema, so it matches too.
     */
    private static boolean isOurs(@Nullable String catalog, @Nullable String schemaPattern) {
        if (catalog != null && !catalog.isEmpty() && !catalog.equals("%")) {
            return false;
        }
        return schemaPattern == null
                || schemaPattern.isEmpty()
                || MetadataTopic.SCHEMA.matches(Pattern.quote(schemaPattern)
                        .replaceAll("%+", "\\\\E.*\\\\Q")
                        .replace("_", "\\E.\\Q"));
    }
}
