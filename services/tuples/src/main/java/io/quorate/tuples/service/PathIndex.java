package io.quorate.tuples.service;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import io.quorate.codec.Sink;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Limits;
import io.quorate.tuples.wire.Who;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Implements the built-in trigger {@code rename}. It sorts the tuples whose first field is a string by that string,
 * which it treats as a path, so that everything under a path can be found and moved.
 */
final class PathIndex {
    /** Compares the tuples' own bytes, because a decoded copy of each path would take heap that no limit counts. */
    private final NavigableSet<Row> byPath = new TreeSet<>(PathIndex::compare);

    private static int compare(Row one, Row other) {
        int order = Arrays.compareUnsigned(
                one.fields,
                Fields.HEADER_BYTES,
                Fields.end(one.fields, 0),
                other.fields,
                Fields.HEADER_BYTES,
                Fields.end(other.fields, 0));
        return order == 0 ? Long.compare(one.number, other.number) : order;
    }

    private static @Nullable String pathOf(Row row) {
        return Fields.startsWithString(row.fields) ? (String) Fields.valueAt(row.fields, 0) : null;
    }

    /**
     * Makes a search key that sorts before every tuple with this path. It bypasses the usual encoder, because the path
     * may be one byte longer than a tuple allows.
     */
    private static Row bound(Row like, String path) {
        byte[] fields = Sink.growing(0).putByte(like.fields[0]).putString(path).toBytes();
        return new Row(like.space, 0, fields, Who.EVERYONE, Who.EVERYONE, 0, 0);
    }

    void add(Row row) {
        if (Fields.startsWithString(row.fields)) {
            byPath.add(row);
        }
    }

    void remove(Row row) {
        if (Fields.startsWithString(row.fields)) {
            byPath.remove(row);
        }
    }

    /**
     * Moves every tuple under the removed tuple's path to the same place under the inserted tuple's path. The moved
     * tuples keep their order, rights and expiry.
     *
     * <p>The caller must be allowed to take each of them. Otherwise anyone could move another's subtree, by inserting a
     * tuple at its root and then replacing that.
     */
    void rename(Row removed, Row inserted, Caller caller, Edit edit) {
        String from = pathOf(removed);
        String to = pathOf(inserted);
        if (from == null || to == null || from.equals(to)) {
            return;
        }
        if (to.startsWith(from + "/")) {
            throw new ServiceException("A path cannot be renamed to one inside itself.");
        }
        // '0' is the character after '/'.
        List<Row> subtree = byPath.subSet(bound(removed, from + "/"), bound(removed, from + "0")).stream()
                .filter(row -> !row.removed)
                .limit(Limits.CHANGES)
                .sorted(Row.OLDEST_FIRST)
                .toList();
        for (Row row : subtree) {
            if (!caller.isAmong(row.takers)) {
                throw new DeniedException(caller.identity() + " may not take every tuple under the renamed path.");
            }
            if (row.lease != null) {
                throw new ServiceException("A tuple under the renamed path is on loan.");
            }
            List<Object> fields = new ArrayList<>(Fields.decode(row.fields));
            fields.set(0, to + ((String) fields.get(0)).substring(from.length()));
            edit.remove(row);
            edit.insert(row.space, Fields.encode(fields, false), row.readers, row.takers, row.session, row.dueMillis);
        }
    }
}
