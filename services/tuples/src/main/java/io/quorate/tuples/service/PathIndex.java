package io.quorate.tuples.service;

import io.quorate.DeniedException;
import io.quorate.ServiceException;
import io.quorate.tuples.wire.Fields;
import io.quorate.tuples.wire.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The rows whose first field is a string, by that string. It is the built-in trigger's, which renames subtrees. */
final class PathIndex {
    private final NavigableMap<String, Set<Row>> byPath = new TreeMap<>();

    private static @Nullable String pathOf(Row row) {
        return Fields.startsWithString(row.fields) ? (String) Fields.valueAt(row.fields, 0) : null;
    }

    void add(Row row) {
        String path = pathOf(row);
        if (path != null) {
            byPath.computeIfAbsent(path, first -> new TreeSet<>(Row.OLDEST_FIRST))
                    .add(row);
        }
    }

    void remove(Row row) {
        String path = pathOf(row);
        if (path != null) {
            byPath.computeIfPresent(path, (same, rows) -> rows.remove(row) && rows.isEmpty() ? null : rows);
        }
    }

    /**
     * Moves all that is under a replaced row's path to be under its replacement's. The rows keep their order, rights
     * and ends. The caller must be able to take each, or anyone could move a subtree by making a root for it.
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
        List<Row> subtree = byPath.subMap(from + "/", from + "0").values().stream()
                .flatMap(Set::stream)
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
