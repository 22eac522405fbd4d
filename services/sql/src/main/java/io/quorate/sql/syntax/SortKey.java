package io.quorate.sql.syntax;

/** An entry after ORDER BY. Unless it says otherwise, NULL is lower than every value. */
public record SortKey(Expression value, boolean descending, boolean nullsFirst) {
    /** The words that follow the value. */
    public String direction() {
        return (descending ? " DESC" : " ASC") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
}
