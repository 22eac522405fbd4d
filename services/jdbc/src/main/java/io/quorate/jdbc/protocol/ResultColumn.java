package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;

/**
 * Describes a column of a result, or a parameter of a statement.
 *
 * @param label the alias, or else the name
 * @param name the table column that it comes from, or else the label
 * @param table the table that it comes from, or empty
 * @param precision digits, characters or bytes; 0 if not known
 */
public record ResultColumn(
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
    public static ResultColumn of(String label, SqlType type) {
        return new ResultColumn(label, label, "", type, 0, 0, Nullability.UNKNOWN, false);
    }

    void write(ByteWriter out) {
        out.putString(label).putString(name).putString(table);
        out.putEnum(type).putInt(precision).putInt(scale);
        out.putEnum(nullability).putBoolean(identity);
    }

    static ResultColumn read(ByteReader in) throws MalformedException {
        return new ResultColumn(
                in.getString(),
                in.getString(),
                in.getString(),
                SqlEncoding.getEnum(in, SqlType.values(), "SqlType"),
                in.getInt(),
                in.getInt(),
                SqlEncoding.getEnum(in, Nullability.values(), "Nullability"),
                in.getBoolean());
    }
}
