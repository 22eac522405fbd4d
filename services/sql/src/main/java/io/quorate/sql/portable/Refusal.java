package io.quorate.sql.portable;

import io.quorate.sql.syntax.SqlError;

/** Makes the errors for constructs that the portable dialect does not support, and for types that it does not mix. */
public final class Refusal {
    private Refusal() {}

    public static SqlError of(String construct) {
        return new SqlError("0A000", construct + " is not supported in the portable dialect.");
    }

    static SqlError of(String construct, String advice) {
        return new SqlError("0A000", construct + " is not supported in the portable dialect: " + advice + ".");
    }

    static SqlError mismatch(String what, Object one, Object other) {
        return new SqlError("42804", what + " cannot mix " + one + " with " + other + ".");
    }
}
