package io.quorate.jdbc.protocol;

import java.util.List;
import java.util.stream.Stream;

/**
 * The kinds of metadata that a {@link SqlRequest.Lookup} can ask for. Each but the last corresponds to a method of
 * {@link java.sql.DatabaseMetaData}, and has that method's columns and order of rows.
 *
 * <p>There is one schema and no catalog, so the driver handles those arguments itself, and catalog columns are null. In
 * a pattern a backslash escapes a wildcard. A null argument matches everything. A topic is encoded as its ordinal, so
 * new ones must be added at the end.
 */
public enum MetadataTopic {
    /** {@code getTables(table pattern)}, with the types {@code TABLE} and {@code VIEW}; REMARKS is the comment. */
    TABLES(
            1,
            "TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME"
                    + " SELF_REFERENCING_COL_NAME REF_GENERATION"),
    /** {@code getColumns(table pattern, column pattern)}; DATA_TYPE and TYPE_NAME are those of {@link SqlType}. */
    COLUMNS(
            2,
            "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:INTEGER TYPE_NAME COLUMN_SIZE:INTEGER"
                    + " BUFFER_LENGTH:INTEGER DECIMAL_DIGITS:INTEGER NUM_PREC_RADIX:INTEGER NULLABLE:INTEGER REMARKS"
                    + " COLUMN_DEF SQL_DATA_TYPE:INTEGER SQL_DATETIME_SUB:INTEGER CHAR_OCTET_LENGTH:INTEGER"
                    + " ORDINAL_POSITION:INTEGER IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE"
                    + " SOURCE_DATA_TYPE:SMALLINT IS_AUTOINCREMENT IS_GENERATEDCOLUMN"),
    /** {@code getPrimaryKeys(table)}. */
    PRIMARY_KEYS(1, "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:SMALLINT PK_NAME"),
    /** {@code getIndexInfo(table)}, unique or not, with no statistics: CARDINALITY and PAGES are null. */
    INDEXES(
            1,
            "TABLE_CAT TABLE_SCHEM TABLE_NAME NON_UNIQUE:BOOLEAN INDEX_QUALIFIER INDEX_NAME TYPE:SMALLINT"
                    + " ORDINAL_POSITION:SMALLINT COLUMN_NAME ASC_OR_DESC CARDINALITY:BIGINT PAGES:BIGINT"
                    + " FILTER_CONDITION"),
    /**
     * {@code getCrossReference(parent table, child table)}, by PKTABLE_NAME, FKTABLE_NAME, FK_NAME and KEY_SEQ. With
     * one argument null it gives the imported or the exported keys.
     */
    FOREIGN_KEYS(
            2,
            "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME"
                    + " FKCOLUMN_NAME KEY_SEQ:SMALLINT UPDATE_RULE:SMALLINT DELETE_RULE:SMALLINT FK_NAME PK_NAME"
                    + " DEFERRABILITY:SMALLINT"),
    /** The sequences that {@code CREATE SEQUENCE} made and that match a pattern, by name. */
    SEQUENCES(
            1,
            "SEQUENCE_CATALOG SEQUENCE_SCHEMA SEQUENCE_NAME START_VALUE:BIGINT MINIMUM_VALUE:BIGINT"
                    + " MAXIMUM_VALUE:BIGINT INCREMENT:BIGINT");

    /** The name under which the one schema appears, whatever the engine calls it. */
    public static final String SCHEMA = "PUBLIC";

    private final int arguments;
    private final String layout;

    MetadataTopic(int arguments, String layout) {
        this.arguments = arguments;
        this.layout = layout;
    }

    public int arguments() {
        return arguments;
    }

    public List<ResultColumn> columns() {
        return columnsOf(layout);
    }

    /** The pattern that matches this name and no other. */
    public static String patternFor(String name) {
        return name.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_");
    }

    /** The columns of a layout such as {@code "NAME SIZE:INTEGER"}, in which the default type is VARCHAR. */
    public static List<ResultColumn> columnsOf(String layout) {
        return Stream.of(layout.split(" ", -1))
                .map(word -> word.split(":", -1))
                .map(parts ->
                        ResultColumn.of(parts[0], parts.length == 1 ? SqlType.VARCHAR : SqlType.valueOf(parts[1])))
                .toList();
    }
}
