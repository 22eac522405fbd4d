package io.quorate.sql.schema;

import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.SchemaExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table. A column of a result is described by the JDBC protocol instead.
 *
 * @param formula its default, or the expression that computes it
 * @param identity the sequence of its values, if it is an identity column
 * @param always whether it is GENERATED ALWAYS, as a computed or an identity column, so that a statement may not
 *     set it
 */
public record ColumnDefinition(
        String name,
        DeclaredType type,
        boolean nullable,
        @Nullable SchemaExpression formula,
        @Nullable SequenceDefinition identity,
        boolean always,
        @Nullable String comment) {

    public ColumnDefinition {
        if (identity != null && (formula != null || nullable || !type.isInteger())) {
            throw SqlError.invalid(
                    "The identity column " + name + " must be an integer that is NOT NULL and has no default.");
        }
        if (formula != null && !always && !formula.columns().isEmpty()) {
            throw SqlError.invalid("The default of " + name + " cannot name a column.");
        }
        if (formula != null && always && formula.varies()) {
            throw SqlError.refused("The time, randomness or a sequence in the generated column " + name);
        }
    }

    /** Whether its value is computed from the rest of the row. */
    public boolean isComputed() {
        return always && formula != null;
    }

    public void requireSettable() {
        if (always) {
            throw new SqlError("428C9", "The column " + name + " is GENERATED ALWAYS, so it cannot be set.");
        }
    }

    ColumnDefinition named(String to) {
        return new ColumnDefinition(to, type, nullable, formula, identity, always, comment);
    }

    ColumnDefinition typed(DeclaredType to) {
        return new ColumnDefinition(name, to, nullable, formula, identity, always, comment);
    }

    ColumnDefinition nullable(boolean to) {
        return new ColumnDefinition(name, type, to, formula, identity, always, comment);
    }

    ColumnDefinition filledBy(
            @Nullable SchemaExpression newFormula, @Nullable SequenceDefinition newIdentity, boolean newAlways) {
        return new ColumnDefinition(
                name, type, nullable && newIdentity == null, newFormula, newIdentity, newAlways, comment);
    }

    ColumnDefinition commented(@Nullable String to) {
        return new ColumnDefinition(name, type, nullable, formula, identity, always, to);
    }

    String sql() {
        String filling = "";
        if (identity != null) {
            filling = " GENERATED " + (always ? "ALWAYS" : "BY DEFAULT") + " AS IDENTITY (" + identity.sql() + ")";
        } else if (formula != null) {
            filling = always ? " GENERATED ALWAYS AS (" + formula.text() + ")" : " DEFAULT " + formula.text();
        }
        return SqlToken.quoted(name) + " " + type.sql() + filling + (nullable ? "" : " NOT NULL")
                + (comment == null ? "" : " COMMENT " + SqlToken.literal(comment));
    }
}
