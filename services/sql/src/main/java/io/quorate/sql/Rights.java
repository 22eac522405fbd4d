package io.quorate.sql;

import io.quorate.RefusedException;
import io.quorate.jdbc.protocol.Decoder;
import io.quorate.jdbc.protocol.Encoder;
import io.quorate.sql.syntax.SqlError;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Each identity's rights, and the administrator's commands on them. */
final class Rights {
    private static final int VERSION = 1;
    private static final int MAX_IDENTITIES = 10_000;
    private static final long IDENTITY_HEAP_BYTES = 256;
    private static final Pattern NAME = Pattern.compile("\\*|[A-Za-z0-9._-]{1,64}");

    /** The order of these is their bit in a command and a dump. */
    private static final List<Right> BITS = List.of(Right.READ, Right.WRITE, Right.SCHEMA);

    private static final int LIST = 0;
    private static final int SET = 1;
    private static final int RESET = 2;

    private final SortedMap<String, Set<Right>> own = new TreeMap<>(Map.of(SqlAdministrator.OTHERS, Set.copyOf(BITS)));

    static byte[] listing() {
        return new Encoder().writeByte(VERSION).writeByte(LIST).toBytes();
    }

    static byte[] setting(String identity, Set<Right> rights) {
        return new Encoder()
                .writeByte(VERSION)
                .writeByte(SET)
                .writeString(identity)
                .writeByte(bits(rights))
                .toBytes();
    }

    static byte[] resetting(String identity) {
        return new Encoder()
                .writeByte(VERSION)
                .writeByte(RESET)
                .writeString(identity)
                .toBytes();
    }

    static Rights read(Decoder in) {
        Rights rights = new Rights();
        for (int left = in.readCount(MAX_IDENTITIES); left > 0; left--) {
            rights.own.put(name(in), rights(in));
        }
        return rights;
    }

    void write(Encoder out) {
        out.writeInt(own.size());
        own.forEach((identity, rights) -> out.writeString(identity).writeByte(bits(rights)));
    }

    /** Runs an administrator's command, and answers with everyone's rights. */
    byte[] administer(byte[] command) {
        Decoder in = new Decoder(command, "an administrator's command for the SQL service");
        int code = in.readByte() == VERSION ? in.readByte() : -1;
        if (code < LIST || code > RESET) {
            throw in.malformed("its version or its code is unknown");
        }
        String identity = code == LIST ? "" : name(in);
        Set<Right> given = code == SET ? rights(in) : Set.copyOf(BITS);
        in.requireEnd();
        if (code == RESET && !identity.equals(SqlAdministrator.OTHERS)) {
            own.remove(identity);
        } else if (code != LIST) {
            if (own.size() == MAX_IDENTITIES && !own.containsKey(identity)) {
                throw new RefusedException("At most " + MAX_IDENTITIES + " identities can have rights of their own.");
            }
            own.put(identity, given);
        }
        Encoder out = new Encoder();
        write(out);
        return out.toBytes();
    }

    /** Gives this identity every right, and the others none. A cluster of release 1.0.0 began with all for everyone. */
    void reserveFor(String identity) {
        own.put(SqlAdministrator.OTHERS, Set.of());
        own.put(identity, Set.copyOf(BITS));
    }

    long heapBytes() {
        return own.size() * IDENTITY_HEAP_BYTES;
    }

    SortedMap<String, Set<Right>> all() {
        return Collections.unmodifiableSortedMap(own);
    }

    Set<Right> of(String caller) {
        return own.getOrDefault(caller, own.getOrDefault(SqlAdministrator.OTHERS, Set.of()));
    }

    void require(String caller, Right right) {
        require(caller, of(caller), right);
    }

    static void require(String caller, Set<Right> rights, Right right) {
        if (!rights.contains(right)) {
            throw new SqlError("42501", "The identity " + caller + " lacks the right " + right + ".");
        }
    }

    void requireAny(String caller) {
        requireAny(caller, of(caller));
    }

    static void requireAny(String caller, Set<Right> rights) {
        if (rights.isEmpty()) {
            throw new SqlError("42501", "The identity " + caller + " has no rights.");
        }
    }

    private static String name(Decoder in) {
        String name = in.readString();
        if (!NAME.matcher(name).matches()) {
            throw in.malformed("an identity is * or 1 to 64 ASCII letters, digits, dots, underscores or hyphens");
        }
        return name;
    }

    private static int bits(Set<Right> rights) {
        return rights.stream().mapToInt(right -> 1 << BITS.indexOf(right)).sum();
    }

    private static Set<Right> rights(Decoder in) {
        int bits = in.readByte();
        if (bits >= 1 << BITS.size()) {
            throw in.malformed("a right is unknown");
        }
        Set<Right> rights = EnumSet.noneOf(Right.class);
        BITS.stream().filter(right -> (bits & bits(Set.of(right))) != 0).forEach(rights::add);
        return Collections.unmodifiableSet(rights);
    }
}
