package io.quorate.jdbc.connection;

import static java.util.Objects.requireNonNull;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.results.ColumnsMetaData;
import io.quorate.jdbc.results.ParametersMetaData;
import io.quorate.jdbc.session.ConnectionSession;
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
final class QuoratePreparedStatement extends QuorateStatement implements ParameterSetters {
    private static final Object UNSET = new Object();

    private final StatementText text;
    private final StatementCall.Keys keys;
    private final @Nullable Object[] parameters;
    private SqlReply.@Nullable Description description;

    QuoratePreparedStatement(
            QuorateConnection connection, ConnectionSession session, String sql, StatementCall.Keys keys)
            throws SQLException {
        super(connection, session);
        this.text = StatementText.of(sql);
        this.keys = keys;
        int count = SqlScanner.countInCode(sql, '?');
        if (count > SqlProtocolLimits.PARAMETERS) {
            throw JdbcErrors.of(
                    JdbcErrors.LIMIT,
                    "A statement may have " + SqlProtocolLimits.PARAMETERS + " parameters, not " + count + ".");
        }
        this.parameters = new Object[count];
        Arrays.fill(parameters, UNSET);
    }

    @Override
    public void bind(int index, @Nullable Object value) throws SQLException {
        requireOpen();
        parameters[JdbcErrors.offset(index, parameters.length, "parameter")] = value;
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
        return run(text, bound(), StatementCall.Expected.EITHER, keys);
    }

    @Override
    public ResultSet executeQuery() throws SQLException {
        run(text, bound(), StatementCall.Expected.ROWS, StatementCall.Keys.NONE);
        return requireNonNull(getResultSet());
    }

    @Override
    public int executeUpdate() throws SQLException {
        return narrow(executeLargeUpdate());
    }

    @Override
    public long executeLargeUpdate() throws SQLException {
        run(text, bound(), StatementCall.Expected.COUNT, keys);
        return getLargeUpdateCount();
    }

    @Override
    public void addBatch() throws SQLException {
        batch.add(text, bound());
    }

    @Override
    public @Nullable ResultSetMetaData getMetaData() throws SQLException {
        List<ResultColumn> columns = describe().columns();
        return columns.isEmpty() ? null : new ColumnsMetaData(columns);
    }

    @Override
    public ParameterMetaData getParameterMetaData() throws SQLException {
        return new ParametersMetaData(describe().parameters());
    }

    @Override
    StatementCall.Keys batchKeys() {
        return keys;
    }

    @Override
    StatementText accept(String sql) throws SQLException {
        throw JdbcErrors.of(JdbcErrors.WRONG_CALL, "A prepared statement cannot be given another text.");
    }

    private List<@Nullable Object> bound() throws SQLException {
        requireOpen();
        List<@Nullable Object> values = Arrays.<@Nullable Object>asList(parameters.clone());
        int unset = values.indexOf(UNSET);
        if (unset >= 0) {
            throw JdbcErrors.of(JdbcErrors.WRONG_PARAMETERS, "Parameter " + (unset + 1) + " has not been set.");
        }
        return values;
    }

    private SqlReply.Description describe() throws SQLException {
        requireOpen();
        if (description == null) {
            description = text.intent().isLocal()
                    ? new SqlReply.Description(List.of(), List.of())
                    : session.describe(text.sql());
        }
        return description;
    }
}
