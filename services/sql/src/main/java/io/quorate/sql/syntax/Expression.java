package io.quorate.sql.syntax;

import io.quorate.jdbc.protocol.SqlType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of an expression. Operators, function names and other keywords in it are chosen or checked by the
 * parser and are never a client's free text, so a translator may copy them into an engine's SQL. Names and string
 * values are a client's text, and must be quoted.
 */
public sealed interface Expression {
    /** A number, NULL, TRUE, FALSE, bytes in hexadecimal, DEFAULT, or the name of a field of a date. */
    record Word(String sql) implements Expression {}

    /** A string literal. */
    record Text(String value) implements Expression {}

    /** A literal such as {@code DATE '2001-02-03'}. */
    record Temporal(SqlType type, String text) implements Expression {}

    /** A literal such as {@code INTERVAL '1' DAY}. */
    record Interval(String amount, String fields) implements Expression {}

    /** Values in parentheses, with commas between. */
    record Row(List<Expression> values) implements Expression {}

    /** A column, and the offset in the statement at which its own name stands. */
    record ColumnName(@Nullable String table, String name, int offset) implements Expression {}

    /** A parameter, counted from 0. */
    record Parameter(int index) implements Expression {}

    /** A sign, NOT or EXISTS. */
    record Prefixed(String operator, Expression value) implements Expression {}

    /** One of {@code + - * / %}. */
    record Arithmetic(Expression left, String operator, Expression right) implements Expression {}

    /** One of {@code = <> < <= > >=}, or IS [NOT] DISTINCT FROM. */
    record Comparison(Expression left, String operator, Expression right) implements Expression {}

    /** Terms joined by AND, or by OR. */
    record Connected(String connective, List<Expression> terms) implements Expression {}

    /** A test for NULL, TRUE, FALSE or UNKNOWN. */
    record Is(Expression value, boolean negated, String what) implements Expression {}

    /** A test for a range. */
    record Between(Expression value, boolean negated, Expression low, Expression high) implements Expression {}

    /** A test against a {@link Row} of candidates or a {@link Subquery}. */
    record In(Expression value, boolean negated, Expression candidates) implements Expression {}

    /** Values in parentheses before IN, and the list after it. */
    record RowIn(Row row, List<Expression> candidates) implements Expression {}

    /** The query after ANY or ALL, each of whose rows is compared with the left operand. */
    record Quantified(boolean all, QueryExpression query) implements Expression {}

    /** A LIKE or ILIKE. An empty escape means that there is no escape character. */
    record Like(Expression value, Expression pattern, Expression escape, boolean ignoresCase) implements Expression {}

    /** A CASE. If it has a subject, each test is a value to compare the subject with, and otherwise a condition. */
    record Case(
            @Nullable Expression subject,
            List<Expression> tests,
            List<Expression> results,
            @Nullable Expression otherwise)
            implements Expression {}

    /** A scalar function that {@link AllowedFunctions} admits, under its main name. */
    record Call(String function, List<Expression> arguments) implements Expression {}

    /** A field of a date or time. */
    record Extract(String field, Expression value) implements Expression {}

    /** A TRIM. The side is LEADING, TRAILING or BOTH. If no characters are given, it removes spaces. */
    record Trim(String side, @Nullable Expression characters, Expression value) implements Expression {}

    /** An aggregate or window function. {@code COUNT(*)} has no arguments, and only LISTAGG has an order. */
    record Aggregate(
            String function,
            boolean distinct,
            List<Expression> arguments,
            List<SortKey> order,
            @Nullable Expression filter,
            @Nullable Window window)
            implements Expression {}

    /** The clause after OVER. The frame is its SQL text, or empty if there is none. */
    record Window(List<Expression> partition, List<SortKey> order, String frame) {}

    /** Marks an expression that may copy a text, so that the text's length is charged as work. */
    record NewText(Expression value) implements Expression {}

    /** A CAST, or the operator {@code ::}. */
    record Cast(Expression value, DeclaredType type) implements Expression {}

    /** The current date or time, which is the same throughout a transaction. */
    record Now(DeclaredType type) implements Expression {}

    /** The next value of a sequence. */
    record NextValue(String sequence) implements Expression {}

    /** A query in parentheses. */
    record Subquery(QueryExpression query) implements Expression {}
}
