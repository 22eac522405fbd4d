package io.quorate.jdbc.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One statement, with everything that its outcome depends on. A connection has no settings on the service's side.
 *
 * @param text as the application wrote it, with {@code ?} for parameters; JDBC escapes are still in it
 * @param parameterSets at least one, which is empty without parameters. More make a batch: they run in order, up to
 *     the first that fails, and the changes of those before it stay
 * @param expected a statement of the other kind fails before it runs: 07005 for {@code ROWS}, 07003 for {@code COUNT}
 * @param keys the generated keys to return
 * @param maxRows if positive, the result is cut to so many rows
 * @param readOnly a statement that would change anything fails with 25006
 * @param zone the one in which times without an offset are meant
 */
public record Sql(
        String text,
        List<List<@Nullable Object>> parameterSets,
        Expected expected,
        Keys keys,
        long maxRows,
        boolean readOnly,
        Zone zone) {

    /** What the caller can take as an outcome. */
    public enum Expected {
        EITHER,
        ROWS,
        COUNT
    }

    /**
     * Which columns of the inserted rows to return. Other statements return none, and do not fail for being asked.
     *
     * @param names matched exactly, or else ignoring case
     * @param positions from 1. With neither names nor positions, the service picks the identity and primary key columns
     */
    public record Keys(boolean wanted, List<String> names, List<Integer> positions) {
        public static final Keys NONE = new Keys(false, List.of(), List.of());
        public static final Keys DEFAULT = new Keys(true, List.of(), List.of());

        void write(Encoder out) {
            out.writeFlag(wanted);
            if (wanted) {
                out.writeList(names, (name, to) -> to.writeString(name));
                out.writeList(positions, (position, to) -> to.writeInt(position));
            }
        }

        static Keys read(Decoder in) {
            if (!in.readFlag()) {
                return NONE;
            }
            List<String> names = in.readList(Limits.COLUMNS, Decoder::readString);
            return new Keys(true, names, in.readList(Limits.COLUMNS, Decoder::readInt));
        }
    }

    /** A statement with no parameters, no keys and no restriction. */
    public static Sql of(String text) {
        return new Sql(text, List.of(List.of()), Expected.EITHER, Keys.NONE, 0, false, Zone.UTC);
    }

    /** This statement, forbidden to change anything. */
    public Sql asReadOnly() {
        return new Sql(text, parameterSets, expected, keys, maxRows, true, zone);
    }

    void write(Encoder out) {
        out.writeSqlText(text).writeList(parameterSets, (values, to) -> to.writeValues(values));
        keys.write(out.writeEnum(expected));
        out.writeLong(maxRows).writeFlag(readOnly).writeZone(zone);
    }

    static Sql read(Decoder in) {
        String text = in.readSqlText();
        List<List<@Nullable Object>> sets = in.readList(Limits.BATCH_SETS, from -> from.readValues(Limits.PARAMETERS));
        if (sets.isEmpty()) {
            throw in.malformed("a statement has no parameter set");
        }
        return new Sql(
                text, sets, in.readEnum(Expected.class), Keys.read(in), in.readLong(), in.readFlag(), in.readZone());
    }
}
