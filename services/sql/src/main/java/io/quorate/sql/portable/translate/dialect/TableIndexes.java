package io.quorate.sql.portable.translate.dialect;

import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Lists the indexes that a table has in every engine: those of its keys, the declared ones, and one for each foreign
 * key that no other index serves. The store creates exactly these, and the cost bounds rely on them.
 */
public final class TableIndexes {
    private TableIndexes() {}

    public static List<ConstraintOrIndex.Index> of(TableDefinition table) {
        List<ConstraintOrIndex.Index> all = new ArrayList<>(unique(table));
        table.rules(ConstraintOrIndex.Index.class).stream()
                .filter(index -> !index.unique())
                .forEach(all::add);
        for (ConstraintOrIndex.ForeignKey reference : table.rules(ConstraintOrIndex.ForeignKey.class)) {
            List<String> columns = reference.columns();
            if (all.stream()
                    .noneMatch(index -> index.columns().stream()
                            .limit(columns.size())
                            .toList()
                            .containsAll(columns))) {
                all.add(ascending(reference, false));
            }
        }
        return all;
    }

    /** The unique indexes. That of the primary key, if there is one, comes first. */
    public static List<ConstraintOrIndex.Index> unique(TableDefinition table) {
        List<ConstraintOrIndex.Index> all = new ArrayList<>();
        for (ConstraintOrIndex rule : table.rules()) {
            if (rule instanceof ConstraintOrIndex.Key key) {
                all.add(key.primary() ? 0 : all.size(), ascending(key, true));
            } else if (rule instanceof ConstraintOrIndex.Index index && index.unique()) {
                all.add(index);
            }
        }
        return all;
    }

    private static ConstraintOrIndex.Index ascending(ConstraintOrIndex rule, boolean unique) {
        return new ConstraintOrIndex.Index(
                rule.name(), rule.columns(), Collections.nCopies(rule.columns().size(), false), unique);
    }
}
