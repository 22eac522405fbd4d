package io.quorate.jdbc.connection;

import static java.util.Objects.requireNonNull;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Limits;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.results.ColumnsMetaData;
import io.quorate.jdbc.results.ParametersMetaData;
import io.quorate.jdbc.session.Session;
import io.quorate.jdbc.text.SqlScanner;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The driver's prepared statement. Preparing one sends nothing to the cluster, so an error in its text is reported only
 * when it runs or is asked for its metadata.
 */
final class QuoratePreparedStatement extends QuorateStatement implements Setters {
    private static final Object UNSET = new Object();

    private final Text text;
    private final Sql.Keys keys;
    private final @Nullable Object[] parameters;
    private Reply.@Nullable Description description;

    QuoratePreparedStatement(QuorateConnection connection, Session session, String sql, Sql.Keys keys)
            throws SQLException {
        super(connection, session);
        this.text = Text.of(sql);
        this.keys = keys;
        int count = SqlScanner.countInCode(sql, '?');
        if (count > Limits.PARAMETERS) {
            throw Errors.of(
                    Errors.LIMIT, "A statement may have " + Limits.PARAMETERS + " parameters, not " + count + ".");
        }
        this.parameters = new Object[count];
        Arrays.fill(parameters, UNSET);
    }

    @Override
    public void bind(int index, @Nullable Object value) throws SQLException {
        requireOpen();
        parameters[Errors.offset(index, parameters.length, "parameter")] = value;
    }

    @Override
    public boolean keepsOffset(int index) throws SQLException {
        return getParameterMetaData().getParameterType(index) == Types.TIMESTAMP_WITH_TIMEZONE;
    }

    @Override
    public void clearParameters() throws SQLException {
        requireOpen();
        Arrays.fill(parameters, UNSET);
    }

    @Override
    public boolean execute() throws SQLException {
        return run(text, bound(), Sql.Expected.EITHER, keys);
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        run(text, bound(), Sql.Expected.ROWS, Sql.Keys.NONE);
        return requireNonNull(getResultSet());
    }

    @Override
    public int executeUpdate() throws SQLException {
        return narrow(executeLargeUpdate());
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        run(text, bound(), Sql.Expected.COUNT, keys);
        return getLargeUpdateCount();
    }

    @Override
    public void addBatch() throws SQLException {
        batch.add(text, bound());
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        List<Column> columns = describe().columns();
        return columns.isEmpty() ? null : new ColumnsMetaData(columns);
    }

    @Override
    public ParameterMetaData getParameterMetaData() throws SQLException {
        return new ParametersMetaData(describe().parameters());
    }

    @Override
    Sql.Keys batchKeys() {
        return keys;
    }

    @Override
    Text accept(String sql) throws SQLException {
        throw Errors.of(Errors.WRONG_CALL, "A prepared statement cannot be given another text.");
    }

    private List<@Nullable Object> bound() throws SQLException {
        requireOpen();
        List<@Nullable Object> values = Arrays.<@Nullable Object>asList(parameters.clone());
        int unset = values.indexOf(UNSET);
        if (unset >= 0) {
            throw Errors.of(Errors.WRONG_PARAMETERS, "Parameter " + (unset + 1) + " has not been set.");
        }
        return values;
    }

    private Reply.Description describe() throws SQLException {
        requireOpen();
        if (description == null) {
            description = text.intent().isLocal()
                    ? new Reply.Description(List.of(), List.of())
                    : session.describe(text.sql());
        }
        return description;
    }
}
