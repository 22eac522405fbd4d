package io.quorate.jdbc.results;

import io.quorate.jdbc.errors.JdbcErrors;
import java.sql.SQLException;

/** Refuses the part of {@link ResultSet} that scrolls. */
abstract class ForwardOnlyResultSet extends ReadOnlyResultSet {

    @Override
    public final void beforeFirst() throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final void afterLast() throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final boolean first() throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final boolean last() throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final boolean absolute(int rows) throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final boolean relative(int rows) throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final boolean previous() throws SQLException {
        throw forwardOnly();
    }

    @Override
    public final void setFetchDirection(int direction) throws SQLException {
        if (direction != FETCH_FORWARD) {
            throw forwardOnly();
        }
    }

    @Override
    public final int getFetchDirection() {
        return FETCH_FORWARD;
    }

    @Override
    public final int getType() {
        return TYPE_FORWARD_ONLY;
    }

    @Override
    public final int getHoldability() {
        return HOLD_CURSORS_OVER_COMMIT;
    }

    @Override
    public final String getCursorName() throws SQLException {
        throw JdbcErrors.unsupported("named cursors");
    }

    private static SQLException forwardOnly() {
        return JdbcErrors.unsupported("scrolling: a result set only moves forward");
    }
}
