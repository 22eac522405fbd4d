package io.quorate.sql.portable;

import io.quorate.sql.syntax.SqlError;

/** The errors for what this dialect leaves out. */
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
