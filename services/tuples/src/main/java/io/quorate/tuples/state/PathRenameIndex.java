package io.quorate.tuples.state;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import io.quorate.codec.ByteWriter;
import io.quorate.tuples.wire.AllowList;
import io.quorate.tuples.wire.TupleFields;
import io.quorate.tuples.wire.TupleLimits;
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
public final class PathRenameIndex {
    /** Compares the tuples' own bytes, because a decoded copy of each path would take heap that no limit counts. */
    private final NavigableSet<StoredTuple> byPath = new TreeSet<>(PathRenameIndex::compare);

    private static int compare(StoredTuple one, StoredTuple other) {
        int order = Arrays.compareUnsigned(
                one.fields,
                TupleFields.HEADER_BYTES,
                TupleFields.end(one.fields, 0),
                other.fields,
                TupleFields.HEADER_BYTES,
                TupleFields.end(other.fields, 0));
        return order == 0 ? Long.compare(one.number, other.number) : order;
    }

    private static @Nullable String pathOf(StoredTuple row) {
        return TupleFields.startsWithString(row.fields) ? (String) TupleFields.valueAt(row.fields, 0) : null;
    }

    /**
     * Makes a search key that sorts before every tuple with this path. It bypasses the usual encoder, because the path
     * may be one byte longer than a tuple allows.
     */
    private static StoredTuple bound(StoredTuple like, String path) {
        byte[] fields =
                ByteWriter.growing(0).putByte(like.fields[0]).putString(path).toBytes();
        return new StoredTuple(like.space, 0, fields, AllowList.EVERYONE, AllowList.EVERYONE, 0, 0);
    }

    void add(StoredTuple row) {
        if (TupleFields.startsWithString(row.fields)) {
            byPath.add(row);
        }
    }

    void remove(StoredTuple row) {
        if (TupleFields.startsWithString(row.fields)) {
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
    public void rename(StoredTuple removed, StoredTuple inserted, TupleCaller caller, UndoableEdit edit) {
        String from = pathOf(removed);
        String to = pathOf(inserted);
        if (from == null || to == null || from.equals(to)) {
            return;
        }
        if (to.startsWith(from + "/")) {
            throw new ServiceException("A path cannot be renamed to one inside itself.");
        }
        // '0' is the character after '/'.
        List<StoredTuple> subtree = byPath.subSet(bound(removed, from + "/"), bound(removed, from + "0")).stream()
                .filter(row -> !row.removed)
                .limit(TupleLimits.CHANGES)
                .sorted(StoredTuple.OLDEST_FIRST)
                .toList();
        for (StoredTuple row : subtree) {
            if (!caller.isAmong(row.takers)) {
                throw new DeniedException(caller.identity() + " may not take every tuple under the renamed path.");
            }
            if (row.lease != null) {
                throw new ServiceException("A tuple under the renamed path is on loan.");
            }
            List<Object> fields = new ArrayList<>(TupleFields.decode(row.fields));
            fields.set(0, to + ((String) fields.get(0)).substring(from.length()));
            edit.remove(row);
            edit.insert(
                    row.space, TupleFields.encode(fields, false), row.readers, row.takers, row.session, row.dueMillis);
        }
    }
}
