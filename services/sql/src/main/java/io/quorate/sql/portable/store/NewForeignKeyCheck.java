package io.quorate.sql.portable.store;

import io.quorate.sql.portable.store.database.ResultSizeBound;
import io.quorate.sql.portable.store.database.StoredTable;
import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.plan.SqlWithValues;
import io.quorate.sql.schema.ConstraintOrIndex;
import java.util.List;
import java.util.StringJoiner;

/** Checks a foreign key when it is added to a table. {@link ConstraintEnforcer} enforces it from then on. */
final class NewForeignKeyCheck {
    private NewForeignKeyCheck() {}

    /**
     * Refuses a foreign key between columns of different types and, if {@code testsRows} is set, one that an existing
     * row violates.
     */
    static void check(
            TransactionReader reader,
            StoredTable child,
            ConstraintOrIndex.ForeignKey reference,
            StoredTable parent,
            boolean testsRows) {
        int[] from = child.places(reference.columns());
        int[] to = parent.places(reference.parentColumns());
        StringJoiner equal = new StringJoiner(" AND ");
        for (int i = 0; i < from.length; i++) {
            if (!child.types.get(from[i]).sql().equals(parent.types.get(to[i]).sql())) {
                throw DialectErrors.unsupported(
                        "The foreign key " + reference.name() + ", between columns of different types,");
            }
            equal.add("p." + DatabaseNames.quoted(reference.parentColumns().get(i)) + " = c."
                    + DatabaseNames.quoted(reference.columns().get(i)));
        }
        if (testsRows && child.rows > 0) {
            String orphans = "SELECT 1 FROM " + child.name + " c WHERE " + child.list(from, " IS NOT NULL", " AND ")
                    + " AND NOT EXISTS (SELECT 1 FROM " + parent.name + " p WHERE " + equal
                    + ") FETCH FIRST 1 ROWS ONLY";
            reader.query(SqlWithValues.of(orphans), List.of(), ResultSizeBound.SMALL, row -> {
                throw ConstraintEnforcer.orphan(child, reference, true);
            });
        }
    }
}
