package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that reads or changes rows. */
public sealed interface Statement permits Query, Statement.Change {
    /** A statement that changes the rows of one table. */
    sealed interface Change extends Statement {
        String table();
    }

    /** Without columns it fills them all. */
    record Insert(String table, List<String> columns, Query rows) implements Change {}

    /** {@code MERGE INTO .. KEY}: an insert that replaces the row with the same key, by default the primary one. */
    record Upsert(String table, List<String> columns, List<String> key, Query rows) implements Change {}

    /** An UPDATE. */
    record Update(
            String table,
            String alias,
            List<Assignment> assignments,
            @Nullable Expression where) implements Change {}

    /** A DELETE. */
    record Delete(String table, String alias, @Nullable Expression where) implements Change {}

    /** {@code MERGE INTO .. USING}. */
    record Merge(String table, String alias, Source source, Expression on, List<When> cases) implements Change {}

    /** A case of a merge. Its action has no condition of its own. */
    record When(@Nullable Expression condition, Change action) {}

    /** A column's new value. */
    record Assignment(String column, Expression value) {}
}
