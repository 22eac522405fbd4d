package io.quorate.jdbc.protocol;

/**
 * A column of a result, or a parameter.
 *
 * @param label the alias, or else the name
 * @param name the table column that it comes from, or else the label
 * @param table the table that it comes from, or empty
 * @param precision digits, characters or bytes; 0 if not known
 */
public record Column(
        String label,
        String name,
        String table,
        SqlType type,
        int precision,
        int scale,
        Nullability nullability,
        boolean identity) {

    /** In the order of JDBC's constants {@code columnNoNulls}, {@code columnNullable}, {@code columnNullableUnknown}. */
    public enum Nullability {
        NEVER,
        ALLOWED,
        UNKNOWN
    }

    /** A column that comes from no table. */
    public static Column of(String label, SqlType type) {
        return new Column(label, label, "", type, 0, 0, Nullability.UNKNOWN, false);
    }

    void write(Encoder out) {
        out.writeString(label).writeString(name).writeString(table);
        out.writeEnum(type).writeInt(precision).writeInt(scale);
        out.writeEnum(nullability).writeFlag(identity);
    }

    static Column read(Decoder in) {
        return new Column(
                in.readString(),
                in.readString(),
                in.readString(),
                in.readEnum(SqlType.class),
                in.readInt(),
                in.readInt(),
                in.readEnum(Nullability.class),
                in.readFlag());
    }
}
