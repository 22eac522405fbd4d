package io.quorate.sql.differential;

import java.util.List;

/** The kinds of value that the generator knows, each with columns and with literals from its edges. */
public enum GeneratedValues {
    INT(
            "i k n",
            "0",
            "1",
            "2",
            "3",
            "-1",
            "-7",
            "7",
            "10",
            "100",
            "2147483647",
            "-2147483648",
            "9223372036854775807",
            "-9223372036854775808"),
    DECIMAL(
            "d e",
            "0.0",
            "0.5",
            "-0.5",
            "1.005",
            "2.50",
            "-2.675",
            "0.001",
            "3",
            "1.0",
            "99999.99",
            "0.3333333333",
            "123456789012345678901234567890.5"),
    FLOAT("f r", "0E0", "-0E0", "1E0", "1E-1", "25E-1", "-1E10", "1E38", "1E-320", "1"),
    TEXT(
            "s c", "''", "' '", "'a'", "'a '", "' a'", "'A'", "'ab'", "'b'", "'B'", "'a%'", "'_'", "'!'", "'\\'",
            "'it''s'", "'é'", "'É'", "'ß'", "'Ж'", "'😀'", "'ｚ'", "'a😀b'", "'10'", "'9'", "'a\tb'"),
    BOOLEAN("b", "TRUE", "FALSE"),
    DATE("dt", "DATE '2024-02-29'", "DATE '1970-01-01'", "DATE '9999-12-31'", "DATE '1583-01-01'", "DATE '1899-12-31'"),
    STAMP(
            "ts tz",
            "TIMESTAMP '2024-02-29 00:00:00'",
            "TIMESTAMP '2024-03-31 02:30:59.9999995'",
            "TIMESTAMP '1969-12-31 23:59:59.5'",
            "TIMESTAMP '9999-12-31 23:59:59.4'",
            "TIMESTAMP '1583-01-01 00:00:00'",
            "TIMESTAMP WITH TIME ZONE '2024-02-29 01:00:00+01:00'"),
    TIME("tm", "TIME '00:00:00'", "TIME '12:34:56.789'", "TIME '23:59:59.999999'"),
    BYTES("v", "X''", "X'00'", "X'0000'", "X'01'", "X'7f'", "X'80'", "X'ff00'"),
    UUID(
            "u",
            "CAST('00000000-0000-0000-0000-000000000001' AS UUID)",
            "CAST('80000000-0000-0000-0000-000000000000' AS UUID)",
            "CAST('7fffffff-ffff-ffff-ffff-ffffffffffff' AS UUID)",
            "CAST('00000000-0000-0000-8000-000000000000' AS UUID)");

    public static final String COLUMNS =
            "i INT, k INT, n BIGINT, d DECIMAL(7, 2), e DECIMAL(40, 10), f DOUBLE, r REAL, s VARCHAR(12), c CHAR(4), b BOOLEAN,"
                    + " dt DATE, ts TIMESTAMP, tz TIMESTAMP(3) WITH TIME ZONE, tm TIME(6), v VARBINARY(4), u UUID";

    @SuppressWarnings("ImmutableEnumChecker")
    public final List<String> columns;

    @SuppressWarnings("ImmutableEnumChecker")
    final List<String> literals;

    GeneratedValues(String columns, String... literals) {
        this.columns = List.of(columns.split(" ", -1));
        this.literals = List.of(literals);
    }
}
