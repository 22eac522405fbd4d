package io.quorate.sql;

import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.LikePattern;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.execution.ResultPageCache;
import io.quorate.sql.execution.ResultWriter;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.ViewDefinition;
import io.quorate.sql.syntax.DeclaredType;
import java.sql.DatabaseMetaData;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers one of the driver's metadata requests from the schema, in the rows that {@link DatabaseMetaData} prescribes.
 * It does not read an engine's catalogue, which would differ between engines.
 */
final class MetadataLookup {
    private final DatabaseSchema schema;
    private final SqlRequest.Lookup lookup;
    private final Function<ViewDefinition, List<ResultColumn>> viewColumns;
    private final StatementContext context =
            new StatementContext(AgreedValueSource.PLACEHOLDERS, StatementSemantics.FIRST_RELEASE, Long.MAX_VALUE);
    private final List<String> layout;
    private final ResultWriter result;

    MetadataLookup(
            DatabaseSchema schema,
            SqlRequest.Lookup lookup,
            Function<ViewDefinition, List<ResultColumn>> viewColumns,
            ResultPageCache.PageSink pageSink) {
        this.schema = schema;
        this.lookup = lookup;
        this.viewColumns = viewColumns;
        this.layout = lookup.topic().columns().stream().map(ResultColumn::label).toList();
        this.result = new ResultWriter(pageSink, context).start(lookup.topic().columns());
    }

    StatementOutcome answer() {
        switch (lookup.topic()) {
            case TABLES -> tables();
            case COLUMNS -> columns();
            case PRIMARY_KEYS -> named(0).forEach(this::primaryKey);
            case INDEXES -> named(0).forEach(this::indexes);
            case FOREIGN_KEYS -> foreignKeys();
            case SEQUENCES -> sequences();
        }
        return result.finish();
    }

    private void tables() {
        Predicate<String> wanted = matching(0);
        for (TableDefinition table : schema.tables().values()) {
            if (wanted.test(table.name())) {
                about(table.name())
                        .with("TABLE_TYPE", "TABLE")
                        .with("REMARKS", table.comment())
                        .add();
            }
        }
        for (ViewDefinition view : schema.views().values()) {
            if (wanted.test(view.name())) {
                about(view.name())
                        .with("TABLE_TYPE", "VIEW")
                        .with("REMARKS", view.comment())
                        .add();
            }
        }
    }

    private void columns() {
        Predicate<String> wanted = matching(1);
        Stream<String> names = Stream.concat(schema.tables().keySet().stream(), schema.views().keySet().stream());
        for (String name : names.filter(matching(0)).sorted().toList()) {
            ViewDefinition view = schema.views().get(name);
            List<ColumnDefinition> fields = view == null
                    ? schema.table(name).fields()
                    : viewColumns.apply(view).stream()
                            .map(MetadataLookup::field)
                            .toList();
            for (int i = 0; i < fields.size(); i++) {
                if (wanted.test(fields.get(i).name())) {
                    column(name, fields.get(i), i + 1);
                }
            }
        }
    }

    private static ColumnDefinition field(ResultColumn column) {
        DeclaredType type = new DeclaredType(column.type(), column.precision(), column.scale(), List.of());
        return new ColumnDefinition(column.label(), type, true, null, null, false, null);
    }

    private void column(String table, ColumnDefinition field, int position) {
        DeclaredType type = field.type();
        Class<?> values = type.type().valueClass();
        boolean floats = type.type() == SqlType.REAL || type.type() == SqlType.DOUBLE;
        about(table)
                .with("COLUMN_NAME", field.name())
                .with("DATA_TYPE", type.type().jdbcType())
                .with("TYPE_NAME", type.type().sqlName())
                .with("COLUMN_SIZE", type.precision())
                .with("DECIMAL_DIGITS", type.scale())
                .with("NUM_PREC_RADIX", floats ? 2 : 10)
                .with("NULLABLE", field.nullable() ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls)
                .with("REMARKS", field.comment())
                .with(
                        "COLUMN_DEF",
                        field.formula() == null ? null : field.formula().text())
                .with("CHAR_OCTET_LENGTH", values == String.class || values == byte[].class ? type.size() : null)
                .with("ORDINAL_POSITION", position)
                .with("IS_NULLABLE", yesOrNo(field.nullable()))
                .with("IS_AUTOINCREMENT", yesOrNo(field.identity() != null))
                .with("IS_GENERATEDCOLUMN", yesOrNo(field.isComputed()))
                .add();
    }

    private void primaryKey(TableDefinition table) {
        table.primaryKey()
                .ifPresent(key -> key.columns().stream()
                        .sorted()
                        .forEach(column -> about(table.name())
                                .with("COLUMN_NAME", column)
                                .with("KEY_SEQ", key.columns().indexOf(column) + 1)
                                .with("PK_NAME", key.name())
                                .add()));
    }

    private void indexes(TableDefinition table) {
        Stream<ConstraintOrIndex.Index> ofKeys = table.rules(ConstraintOrIndex.Key.class).stream()
                .map(key -> new ConstraintOrIndex.Index(
                        key.name(),
                        key.columns(),
                        Collections.nCopies(key.columns().size(), false),
                        true));
        List<ConstraintOrIndex.Index> indexes = Stream.concat(
                        ofKeys, table.rules(ConstraintOrIndex.Index.class).stream())
                .sorted(Comparator.comparing((ConstraintOrIndex.Index index) -> !index.unique())
                        .thenComparing(ConstraintOrIndex.Index::name))
                .toList();
        for (ConstraintOrIndex.Index index : indexes) {
            for (int i = 0; i < index.columns().size(); i++) {
                about(table.name())
                        .with("NON_UNIQUE", !index.unique())
                        .with("INDEX_NAME", index.name())
                        .with("TYPE", (int) DatabaseMetaData.tableIndexOther)
                        .with("ORDINAL_POSITION", i + 1)
                        .with("COLUMN_NAME", index.columns().get(i))
                        .with("ASC_OR_DESC", index.descending().get(i) ? "D" : "A")
                        .add();
            }
        }
    }

    private void foreignKeys() {
        Object parent = lookup.arguments().get(0);
        named(1).flatMap(child ->
                        child.rules(ConstraintOrIndex.ForeignKey.class).stream().map(to -> Map.entry(child.name(), to)))
                .filter(link -> parent == null || parent.equals(link.getValue().parent()))
                .sorted(Comparator.comparing(link -> link.getValue().parent()))
                .forEach(link -> foreignKey(link.getKey(), link.getValue()));
    }

    private void foreignKey(String child, ConstraintOrIndex.ForeignKey to) {
        ConstraintOrIndex.Key key =
                schema.table(to.parent()).keyOn(to.parentColumns()).orElseThrow();
        for (int i = 0; i < to.columns().size(); i++) {
            new Line()
                    .with("PKTABLE_SCHEM", MetadataTopic.SCHEMA)
                    .with("PKTABLE_NAME", to.parent())
                    .with("PKCOLUMN_NAME", to.parentColumns().get(i))
                    .with("FKTABLE_SCHEM", MetadataTopic.SCHEMA)
                    .with("FKTABLE_NAME", child)
                    .with("FKCOLUMN_NAME", to.columns().get(i))
                    .with("KEY_SEQ", i + 1)
                    .with("UPDATE_RULE", rule(to.onUpdate()))
                    .with("DELETE_RULE", rule(to.onDelete()))
                    .with("FK_NAME", to.name())
                    .with("PK_NAME", key.name())
                    .with("DEFERRABILITY", DatabaseMetaData.importedKeyNotDeferrable)
                    .add();
        }
    }

    private void sequences() {
        Predicate<String> wanted = matching(0);
        schema.sequences().forEach((name, series) -> {
            if (wanted.test(name)) {
                new Line()
                        .with("SEQUENCE_SCHEMA", MetadataTopic.SCHEMA)
                        .with("SEQUENCE_NAME", name)
                        .with("START_VALUE", series.start())
                        .with("MINIMUM_VALUE", series.min())
                        .with("MAXIMUM_VALUE", series.max())
                        .with("INCREMENT", series.increment())
                        .add();
            }
        });
    }

    private Predicate<String> matching(int argument) {
        if (!(lookup.arguments().get(argument) instanceof String text)) {
            return name -> true;
        }
        LikePattern pattern = new LikePattern(text, "\\");
        return name -> pattern.matches(name, context);
    }

    private Stream<TableDefinition> named(int argument) {
        Object name = lookup.arguments().get(argument);
        return schema.tables().values().stream().filter(table -> name == null || name.equals(table.name()));
    }

    private Line about(String table) {
        return new Line().with("TABLE_SCHEM", MetadataTopic.SCHEMA).with("TABLE_NAME", table);
    }

    private static int rule(String action) {
        return switch (action) {
            case "CASCADE" -> DatabaseMetaData.importedKeyCascade;
            case "SET NULL" -> DatabaseMetaData.importedKeySetNull;
            case "SET DEFAULT" -> DatabaseMetaData.importedKeySetDefault;
            default -> DatabaseMetaData.importedKeyRestrict;
        };
    }

    private static String yesOrNo(boolean yes) {
        return yes ? "YES" : "NO";
    }

    /** Builds one row of the answer. A column that is not set is null. */
    private final class Line {
        private final @Nullable Object[] values = new Object[layout.size()];

        Line with(String column, @Nullable Object value) {
            values[layout.indexOf(column)] = value;
            return this;
        }

        void add() {
            result.accept(values);
        }
    }
}
