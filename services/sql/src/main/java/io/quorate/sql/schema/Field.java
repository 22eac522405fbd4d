package io.quorate.sql.schema;

import io.quorate.sql.syntax.DataType;
import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.Token;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table. A column of a result is described by the JDBC protocol instead.
 *
 * @param formula its default, or the expression that computes it
 * @param identity the sequence of its values, if it is an identity column
 * @param always whether it is GENERATED ALWAYS, as a computed or an identity column, so that a statement may not
 *     set it
 */
public record Field(
        String name,
        DataType type,
        boolean nullable,
        @Nullable Formula formula,
        @Nullable Series identity,
        boolean always,
        @Nullable String comment) {

    public Field {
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

    Field named(String to) {
        return new Field(to, type, nullable, formula, identity, always, comment);
    }

    Field typed(DataType to) {
        return new Field(name, to, nullable, formula, identity, always, comment);
    }

    Field nullable(boolean to) {
        return new Field(name, type, to, formula, identity, always, comment);
    }

    Field filledBy(@Nullable Formula newFormula, @Nullable Series newIdentity, boolean newAlways) {
        return new Field(name, type, nullable && newIdentity == null, newFormula, newIdentity, newAlways, comment);
    }

    Field commented(@Nullable String to) {
        return new Field(name, type, nullable, formula, identity, always, to);
    }

    String sql() {
        String filling = "";
        if (identity != null) {
            filling = " GENERATED " + (always ? "ALWAYS" : "BY DEFAULT") + " AS IDENTITY (" + identity.sql() + ")";
        } else if (formula != null) {
            filling = always ? " GENERATED ALWAYS AS (" + formula.text() + ")" : " DEFAULT " + formula.text();
        }
        return Token.quoted(name) + " " + type.sql() + filling + (nullable ? "" : " NOT NULL")
                + (comment == null ? "" : " COMMENT " + Token.literal(comment));
    }
}
