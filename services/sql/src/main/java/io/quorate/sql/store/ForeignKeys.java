package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Names;
import io.quorate.sql.portable.Refusal;
import io.quorate.sql.schema.Rule;
import java.util.List;
import java.util.StringJoiner;

/** Checks a foreign key when it is added to a table. {@link Integrity} enforces it from then on. */
final class ForeignKeys {
    private ForeignKeys() {}

    /**
     * Refuses a foreign key between columns of different types and, if {@code testsRows} is set, one that an existing
     * row violates.
     */
    static void check(Reader reader, Stored child, Rule.Reference reference, Stored parent, boolean testsRows) {
        int[] from = child.places(reference.columns());
        int[] to = parent.places(reference.parentColumns());
        StringJoiner equal = new StringJoiner(" AND ");
        for (int i = 0; i < from.length; i++) {
            if (!child.types.get(from[i]).sql().equals(parent.types.get(to[i]).sql())) {
                throw Refusal.of("The foreign key " + reference.name() + ", between columns of different types,");
            }
            equal.add("p." + Names.quoted(reference.parentColumns().get(i)) + " = c."
                    + Names.quoted(reference.columns().get(i)));
        }
        if (testsRows && child.rows > 0) {
            String orphans = "SELECT 1 FROM " + child.name + " c WHERE " + child.list(from, " IS NOT NULL", " AND ")
                    + " AND NOT EXISTS (SELECT 1 FROM " + parent.name + " p WHERE " + equal
                    + ") FETCH FIRST 1 ROWS ONLY";
            reader.query(Bind.of(orphans), List.of(), Extent.SMALL, row -> {
                throw Integrity.orphan(child, reference, true);
            });
        }
    }
}
