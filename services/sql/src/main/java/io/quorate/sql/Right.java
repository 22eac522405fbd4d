package io.quorate.sql;

/** What an identity may do with the database. None implies another. */
public enum Right {
    /** Query, take a backup, and make changes that depend on what the tables hold. */
    READ,
    /** Change and lock rows, and draw from sequences. */
    WRITE,
    /** Run definitions, which can also drop or empty tables. */
    SCHEMA
}
