package io.quorate.sql.state;

import io.quorate.RefusedException;
import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import io.quorate.jdbc.protocol.SqlEncoding;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The rights of each identity, as the bits of {@link CallerRights}, and the administrator's commands that list, set and
 * reset them. It is replicated state.
 */
public final class RightsTable {
    /** Stands for every identity that has no entry of its own. */
    public static final String OTHERS = "*";

    private static final int VERSION = 1;
    private static final int MAX_IDENTITIES = 10_000;
    private static final long IDENTITY_HEAP_BYTES = 256;
    private static final Pattern NAME = Pattern.compile("\\*|[A-Za-z0-9._-]{1,64}");

    private static final int LIST = 0;
    private static final int SET = 1;
    private static final int RESET = 2;

    private final SortedMap<String, Integer> own = new TreeMap<>(Map.of(OTHERS, CallerRights.ALL));

    public static byte[] listCommand() {
        return SqlEncoding.newWriter().putByte(VERSION).putByte(LIST).toBytes();
    }

    public static byte[] setCommand(String identity, int bits) {
        return SqlEncoding.newWriter()
                .putByte(VERSION)
                .putByte(SET)
                .putString(identity)
                .putByte(bits)
                .toBytes();
    }

    public static byte[] resetCommand(String identity) {
        return SqlEncoding.newWriter()
                .putByte(VERSION)
                .putByte(RESET)
                .putString(identity)
                .toBytes();
    }

    public static RightsTable read(ByteReader in) throws MalformedException {
        RightsTable rights = new RightsTable();
        for (int left = in.getCount(MAX_IDENTITIES); left > 0; left--) {
            rights.own.put(name(in), bits(in));
        }
        return rights;
    }

    void write(ByteWriter out) {
        out.putInt(own.size());
        own.forEach((identity, bits) -> out.putString(identity).putByte(bits));
    }

    /** Runs an administrator's command, and answers with everyone's rights. */
    byte[] administer(byte[] command) {
        return SqlEncoding.decode(command, "an administrator's command for the SQL service", this::administer);
    }

    private byte[] administer(ByteReader in) throws MalformedException {
        int code = in.getByte() == VERSION ? in.getByte() : -1;
        if (code < LIST || code > RESET) {
            throw new MalformedException("its version or its code is unknown");
        }
        String identity = code == LIST ? "" : name(in);
        int given = code == SET ? bits(in) : CallerRights.ALL;
        in.requireEnd();
        if (code == RESET && !identity.equals(OTHERS)) {
            own.remove(identity);
        } else if (code != LIST) {
            if (own.size() == MAX_IDENTITIES && !own.containsKey(identity)) {
                throw new RefusedException("At most " + MAX_IDENTITIES + " identities can have rights of their own.");
            }
            own.put(identity, given);
        }
        ByteWriter out = SqlEncoding.newWriter();
        write(out);
        return out.toBytes();
    }

    /**
     * Gives this identity every right, and the others none, as a new cluster begins. The initial value of this table
     * gives everyone every right instead, because clusters of release 1.0.0 began that way.
     */
    public void reserveFor(String identity) {
        own.put(OTHERS, 0);
        own.put(identity, CallerRights.ALL);
    }

    long heapBytes() {
        return own.size() * IDENTITY_HEAP_BYTES;
    }

    public SortedMap<String, Integer> all() {
        return Collections.unmodifiableSortedMap(own);
    }

    public CallerRights of(String caller) {
        return new CallerRights(caller, own.getOrDefault(caller, own.getOrDefault(OTHERS, 0)));
    }

    private static String name(ByteReader in) throws MalformedException {
        String name = in.getString();
        if (!NAME.matcher(name).matches()) {
            throw new MalformedException(
                    "an identity is * or 1 to 64 ASCII letters, digits, dots, underscores or hyphens");
        }
        return name;
    }

    private static int bits(ByteReader in) throws MalformedException {
        int bits = in.getByte();
        if (bits > CallerRights.ALL) {
            throw new MalformedException("a right is unknown");
        }
        return bits;
    }
}
