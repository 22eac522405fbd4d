package io.quorate.jdbc.metadata;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.results.QuorateResultSet;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * The metadata methods for kinds of object that this database never has, such as procedures and catalogs. They return
 * empty results with the columns that JDBC prescribes.
 */
abstract class AbsentObjectsMetaData extends DriverMetaData {
    static final String ROW_IDENTIFIER = "SCOPE:SMALLINT COLUMN_NAME DATA_TYPE:INTEGER TYPE_NAME COLUMN_SIZE:INTEGER"
            + " BUFFER_LENGTH:INTEGER DECIMAL_DIGITS:SMALLINT PSEUDO_COLUMN:SMALLINT";

    @Override
    public final ResultSet getCatalogs() {
        return none("TABLE_CAT");
    }

    @Override
    public final ResultSet getProcedures(String catalog, String schema, String name) {
        return none("PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME RESERVED1 RESERVED2 RESERVED3 REMARKS"
                + " PROCEDURE_TYPE:SMALLINT SPECIFIC_NAME");
    }

    @Override
    public final ResultSet getProcedureColumns(String catalog, String schema, String name, String column) {
        return none("PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME COLUMN_NAME COLUMN_TYPE:SMALLINT"
                + " DATA_TYPE:INTEGER TYPE_NAME PRECISION:INTEGER LENGTH:INTEGER SCALE:SMALLINT RADIX:SMALLINT"
                + " NULLABLE:SMALLINT REMARKS COLUMN_DEF SQL_DATA_TYPE:INTEGER SQL_DATETIME_SUB:INTEGER"
                + " CHAR_OCTET_LENGTH:INTEGER ORDINAL_POSITION:INTEGER IS_NULLABLE SPECIFIC_NAME");
    }

    @Override
    public final ResultSet getFunctions(String catalog, String schema, String name) {
        return none("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:SMALLINT SPECIFIC_NAME");
    }

    @Override
    public final ResultSet getFunctionColumns(String catalog, String schema, String name, String column) {
        return none("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME COLUMN_NAME COLUMN_TYPE:SMALLINT"
                + " DATA_TYPE:INTEGER TYPE_NAME PRECISION:INTEGER LENGTH:INTEGER SCALE:SMALLINT RADIX:SMALLINT"
                + " NULLABLE:SMALLINT REMARKS CHAR_OCTET_LENGTH:INTEGER ORDINAL_POSITION:INTEGER IS_NULLABLE"
                + " SPECIFIC_NAME");
    }

    @Override
    public final ResultSet getVersionColumns(String catalog, String schema, String table) {
        return none(ROW_IDENTIFIER);
    }

    @Override
    public final ResultSet getUDTs(String catalog, String schema, String name, int[] types) {
        return none("TYPE_CAT TYPE_SCHEM TYPE_NAME CLASS_NAME DATA_TYPE:INTEGER REMARKS BASE_TYPE:SMALLINT");
    }

    @Override
    public final ResultSet getSuperTypes(String catalog, String schema, String name) {
        return none("TYPE_CAT TYPE_SCHEM TYPE_NAME SUPERTYPE_CAT SUPERTYPE_SCHEM SUPERTYPE_NAME");
    }

    @Override
    public final ResultSet getSuperTables(String catalog, String schema, String table) {
        return none("TABLE_CAT TABLE_SCHEM TABLE_NAME SUPERTABLE_NAME");
    }

    @Override
    public final ResultSet getAttributes(String catalog, String schema, String type, String attribute) {
        return none("TYPE_CAT TYPE_SCHEM TYPE_NAME ATTR_NAME DATA_TYPE:INTEGER ATTR_TYPE_NAME ATTR_SIZE:INTEGER"
                + " DECIMAL_DIGITS:INTEGER NUM_PREC_RADIX:INTEGER NULLABLE:INTEGER REMARKS ATTR_DEF"
                + " SQL_DATA_TYPE:INTEGER SQL_DATETIME_SUB:INTEGER CHAR_OCTET_LENGTH:INTEGER"
                + " ORDINAL_POSITION:INTEGER IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE"
                + " SOURCE_DATA_TYPE:SMALLINT");
    }

    @Override
    public final ResultSet getPseudoColumns(String catalog, String schema, String table, String column) {
        return none("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:INTEGER COLUMN_SIZE:INTEGER"
                + " DECIMAL_DIGITS:INTEGER NUM_PREC_RADIX:INTEGER COLUMN_USAGE REMARKS"
                + " CHAR_OCTET_LENGTH:INTEGER IS_NULLABLE");
    }

    @Override
    public final ResultSet getClientInfoProperties() {
        return none("NAME MAX_LEN:INTEGER DEFAULT_VALUE DESCRIPTION");
    }

    @Override
    public final ResultSet getTablePrivileges(String catalog, String schema, String table) throws SQLException {
        throw JdbcErrors.unsupported("listing privileges, which are per identity and not per table");
    }

    @Override
    public final ResultSet getColumnPrivileges(String catalog, String schema, String table, String column)
            throws SQLException {
        throw JdbcErrors.unsupported("listing privileges, which are per identity and not per table");
    }

    private static ResultSet none(String layout) {
        return QuorateResultSet.of(MetadataTopic.columnsOf(layout), List.of());
    }
}
