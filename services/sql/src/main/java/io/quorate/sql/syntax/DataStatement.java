package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a statement that reads or changes rows, as opposed to a definition. */
public sealed interface DataStatement permits QueryExpression, DataStatement.Change {
    /** A statement that changes the rows of one table. */
    sealed interface Change extends DataStatement {
        String table();
    }

    /** An INSERT. An empty list of columns stands for all of them. */
    record Insert(String table, List<String> columns, QueryExpression rows) implements Change {}

    /** {@code MERGE INTO .. KEY}: an insert that replaces the row with the same key, by default the primary one. */
    record Upsert(String table, List<String> columns, List<String> key, QueryExpression rows) implements Change {}

    /** An UPDATE. */
    record Update(
            String table,
            String alias,
            List<Assignment> assignments,
            @Nullable Expression where) implements Change {}

    /** A DELETE. */
    record Delete(String table, String alias, @Nullable Expression where) implements Change {}

    /** {@code MERGE INTO .. USING}. */
    record Merge(String table, String alias, FromItem source, Expression on, List<When> cases) implements Change {}

    /** A WHEN clause of a MERGE. The action has no WHERE condition of its own. */
    record When(@Nullable Expression condition, Change action) {}

    /** A column's new value. */
    record Assignment(String column, Expression value) {}
}
