package io.quorate.sql.state;

import io.quorate.sql.syntax.SqlError;

/**
 * The rights that one identity had when they were looked up. It is immutable, so a query can take it to another thread.
 *
 * @param bits the sum of {@link #READ}, {@link #WRITE} and {@link #SCHEMA}, as far as the identity has them. Commands and
 *     dumps hold this number, so the values must not change.
 */
public record CallerRights(String caller, int bits) {
    public static final int READ = 1;
    public static final int WRITE = 2;
    public static final int SCHEMA = 4;
    static final int ALL = READ | WRITE | SCHEMA;

    public boolean mayRead() {
        return (bits & READ) != 0;
    }

    public void requireRead() {
        require(READ, "READ");
    }

    public void requireWrite() {
        require(WRITE, "WRITE");
    }

    public void requireSchema() {
        require(SCHEMA, "SCHEMA");
    }

    public void requireAny() {
        if (bits == 0) {
            throw new SqlError("42501", "The identity " + caller + " has no rights.");
        }
    }

    private void require(int right, String name) {
        if ((bits & right) == 0) {
            throw new SqlError("42501", "The identity " + caller + " lacks the right " + name + ".");
        }
    }
}
