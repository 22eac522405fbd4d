package io.quorate.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value in a statement. Only what an engine or the service must treat specially has a node of its own. */
public sealed interface Expression {
    /** Keywords, operators or a number: standard SQL that the parser chose, and never a client's free text. */
    record Words(String sql) implements Expression {}

    /** Standard SQL, written as its parts in turn. */
    record Phrase(List<Expression> parts) implements Expression {}

    /** Values in parentheses, with commas between. */
    record Row(List<Expression> values) implements Expression {}

    /** A string literal. */
    record Text(String value) implements Expression {}

    /** A column, and the offset in the statement at which its own name stands. */
    record ColumnName(@Nullable String table, String name, int offset) implements Expression {}

    /** A parameter, counted from 0. */
    record Parameter(int index) implements Expression {}

    /** A scalar function that {@link Functions} admits, under its main name. */
    record Call(String function, List<Expression> arguments) implements Expression {}

    /** Text that may be a new copy, whose length therefore counts as work. */
    record NewText(Expression value) implements Expression {}

    /** A conversion. */
    record Cast(Expression value, DataType type) implements Expression {}

    /** A match against a pattern. An empty escape is none. */
    record Like(Expression value, Expression pattern, Expression escape, boolean ignoresCase) implements Expression {}

    /** Values in parentheses before IN, and the list after it. */
    record RowIn(Row row, List<Expression> candidates) implements Expression {}

    /** The transaction's time. */
    record Now(DataType type) implements Expression {}

    /** A draw from a sequence. */
    record NextValue(String sequence) implements Expression {}

    /** A query in parentheses. */
    record Subquery(Query query) implements Expression {}

    /** The query after ANY or ALL, whose rows are gone through for each comparison. */
    record Quantified(Query query) implements Expression {}

    static Expression words(String sql) {
        return new Words(sql);
    }

    static Expression phrase(Expression... parts) {
        return new Phrase(List.of(parts));
    }
}
