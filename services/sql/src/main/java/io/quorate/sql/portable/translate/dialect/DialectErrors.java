package io.quorate.sql.portable.translate.dialect;

import io.quorate.sql.syntax.SqlError;

/** Makes the errors for constructs that the portable dialect does not support, and for types that it does not mix. */
public final class DialectErrors {
    private DialectErrors() {}

    public static SqlError unsupported(String construct) {
        return new SqlError("0A000", construct + " is not supported in the portable dialect.");
    }

    public static SqlError unsupported(String construct, String advice) {
        return new SqlError("0A000", construct + " is not supported in the portable dialect: " + advice + ".");
    }

    public static SqlError mismatch(String what, Object one, Object other) {
        return new SqlError("42804", what + " cannot mix " + one + " with " + other + ".");
    }
}
