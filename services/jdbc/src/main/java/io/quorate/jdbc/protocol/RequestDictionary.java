package io.quorate.jdbc.protocol;

import io.quorate.codec.ByteReader;
import io.quorate.codec.ByteWriter;
import io.quorate.codec.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a request short although a transaction repeats a few statements many times. The distinct SQL texts of one
 * request are numbered from 0, and so are its time zones. Each use writes the number, and only the first use writes the
 * text or zone after it.
 */
public final class RequestDictionary {
    private RequestDictionary() {}

    /** Remembers the texts and zones that have been written to one request. */
    public static final class Writer {
        private final Map<String, Integer> texts = new HashMap<>();
        private final Map<ConnectionTimeZone, Integer> zones = new HashMap<>();

        Writer() {}

        ByteWriter putText(ByteWriter out, String text) {
            Integer known = texts.putIfAbsent(text, texts.size());
            return known == null ? out.putInt(texts.size() - 1).putString(text) : out.putInt(known);
        }

        ByteWriter putZone(ByteWriter out, ConnectionTimeZone zone) {
            Integer known = zones.putIfAbsent(zone, zones.size());
            out.putInt(known == null ? zones.size() - 1 : known);
            if (known == null) {
                zone.write(out);
            }
            return out;
        }
    }

    /** Remembers the texts and zones that have been read from one request. */
    public static final class Reader {
        /** A decoded zone takes more memory than its bytes, so a request may have only a few. */
        private static final int MAX_ZONES = 16;

        private final List<String> texts = new ArrayList<>();
        private final List<ConnectionTimeZone> zones = new ArrayList<>();
        private final boolean hasZones;

        /** @param hasZones false for a request of release 1.0.0, whose statements all ran in UTC */
        Reader(boolean hasZones) {
            this.hasZones = hasZones;
        }

        String getText(ByteReader in) throws MalformedException {
            int number = in.getCount(texts.size());
            if (number == texts.size()) {
                texts.add(in.getString(SqlProtocolLimits.SQL_BYTES));
            }
            return texts.get(number);
        }

        ConnectionTimeZone getZone(ByteReader in) throws MalformedException {
            if (!hasZones) {
                return ConnectionTimeZone.UTC;
            }
            int number = in.getCount(Math.min(zones.size(), MAX_ZONES - 1));
            if (number == zones.size()) {
                zones.add(ConnectionTimeZone.read(in));
            }
            return zones.get(number);
        }
    }
}
