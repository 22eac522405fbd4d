package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a statement: its text, its parameters, and every setting that its outcome depends on. The service
 * keeps no settings for a connection, so any replica can replay this alone.
 *
 * @param text as the application wrote it, with {@code ?} for parameters; JDBC escapes are still in it
 * @param parameterSets at least one, which is empty without parameters. More make a batch: they run in order, up to
 *     the first that fails, and the changes of those before it stay
 * @param expected a statement of the other kind fails before it runs: 07005 for {@code ROWS}, 07003 for
 *     {@code COUNT}
 * @param keys the generated keys to return
 * @param maxRows if positive, the result is cut to so many rows
 * @param readOnly a statement that would change anything fails with 25006
 * @param zone the one in which times without an offset are meant
 */
public record StatementCall(
        String text,
        List<List<@Nullable Object>> parameterSets,
        Expected expected,
        Keys keys,
        long maxRows,
        boolean readOnly,
        ConnectionTimeZone zone) {

    /**
     * The kind of outcome that the caller can handle. It is {@code EITHER} for {@code execute}, {@code ROWS} for {@code
     * executeQuery}, and {@code COUNT} for {@code executeUpdate}.
     */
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

        void write(ByteWriter out) {
            out.putBoolean(wanted);
            if (wanted) {
                out.putList(names, (name, to) -> to.putString(name));
                out.putList(positions, (position, to) -> to.putInt(position));
            }
        }

        static Keys read(ByteReader in) throws MalformedException {
            if (!in.getBoolean()) {
                return NONE;
            }
            List<String> names = in.getList(SqlProtocolLimits.COLUMNS, ByteReader::getString);
            return new Keys(true, names, in.getList(SqlProtocolLimits.COLUMNS, ByteReader::getInt));
        }
    }

    /** A statement with no parameters, no keys and no restriction. */
    public static StatementCall of(String text) {
        return new StatementCall(
                text, List.of(List.of()), Expected.EITHER, Keys.NONE, 0, false, ConnectionTimeZone.UTC);
    }

    /** Returns a copy that fails if it would change anything. */
    public StatementCall asReadOnly() {
        return new StatementCall(text, parameterSets, expected, keys, maxRows, true, zone);
    }

    void write(ByteWriter out, RequestDictionary.Writer dictionary) {
        dictionary.putText(out, text).putList(parameterSets, (values, to) -> SqlValueFormat.writeList(to, values));
        keys.write(out.putEnum(expected));
        dictionary.putZone(out.putLong(maxRows).putBoolean(readOnly), zone);
    }

    static StatementCall read(ByteReader in, RequestDictionary.Reader dictionary) throws MalformedException {
        String text = dictionary.getText(in);
        List<List<@Nullable Object>> sets = in.getList(
                SqlProtocolLimits.BATCH_SETS, from -> SqlValueFormat.readList(from, SqlProtocolLimits.PARAMETERS));
        if (sets.isEmpty()) {
            throw new MalformedException("a statement has no parameter set");
        }
        return new StatementCall(
                text,
                sets,
                SqlEncoding.getEnum(in, Expected.values(), "Expected"),
                Keys.read(in),
                in.getLong(),
                in.getBoolean(),
                dictionary.getZone(in));
    }
}
