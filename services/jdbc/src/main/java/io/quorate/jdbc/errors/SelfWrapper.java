package io.quorate.jdbc.errors;

import java.sql.SQLException;
import java.sql.Wrapper;

/** Implements {@link Wrapper} for a JDBC object that wraps no other, and so can only be unwrapped to itself. */
public interface SelfWrapper extends Wrapper {
    @Override
    default <T> T unwrap(Class<T> type) throws SQLException {
        return unwrap(this, type);
    }

    static <T> T unwrap(Object self, Class<T> type) throws SQLException {
        if (!type.isInstance(self)) {
            throw JdbcErrors.of(JdbcErrors.BAD_ARGUMENT, "This object is not a " + type.getName() + ".");
        }
        return type.cast(self);
    }

    @Override
    default boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}
