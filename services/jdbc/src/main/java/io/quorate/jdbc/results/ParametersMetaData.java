package io.quorate.jdbc.results;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.errors.SelfWrapper;
import io.quorate.jdbc.protocol.ResultColumn;
import java.sql.ParameterMetaData;
import java.sql.SQLException;
import java.util.List;

/** Describes the parameters of a statement. */
public final class ParametersMetaData implements ParameterMetaData, SelfWrapper {
    private final List<ResultColumn> parameters;
    private final ColumnsMetaData columns;

    public ParametersMetaData(List<ResultColumn> parameters) {
        this.parameters = parameters;
        this.columns = new ColumnsMetaData(parameters);
    }

    @Override
    public int getParameterCount() {
        return parameters.size();
    }

    @Override
    public int isNullable(int index) throws SQLException {
        return columns.isNullable(checked(index));
    }

    @Override
    public boolean isSigned(int index) throws SQLException {
        return columns.isSigned(checked(index));
    }

    @Override
    public int getPrecision(int index) throws SQLException {
        return columns.getPrecision(checked(index));
    }

    @Override
    public int getScale(int index) throws SQLException {
        return columns.getScale(checked(index));
    }

    @Override
    public int getParameterType(int index) throws SQLException {
        return columns.getColumnType(checked(index));
    }

    @Override
    public String getParameterTypeName(int index) throws SQLException {
        return columns.getColumnTypeName(checked(index));
    }

    @Override
    public String getParameterClassName(int index) throws SQLException {
        return columns.getColumnClassName(checked(index));
    }

    @Override
    public int getParameterMode(int index) throws SQLException {
        checked(index);
        return parameterModeIn;
    }

    private int checked(int index) throws SQLException {
        return JdbcErrors.offset(index, parameters.size(), "parameter") + 1;
    }
}
