package io.quorate.sql.portable;

import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Lists the indexes that a table has in every engine: those of its keys, the declared ones, and one for each foreign
 * key that no other index serves. The store creates exactly these, and the cost bounds rely on them.
 */
public final class Indexes {
    private Indexes() {}

    public static List<Rule.Index> of(Table table) {
        List<Rule.Index> all = new ArrayList<>(unique(table));
        table.rules(Rule.Index.class).stream().filter(index -> !index.unique()).forEach(all::add);
        for (Rule.Reference reference : table.rules(Rule.Reference.class)) {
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
    public static List<Rule.Index> unique(Table table) {
        List<Rule.Index> all = new ArrayList<>();
        for (Rule rule : table.rules()) {
            if (rule instanceof Rule.Key key) {
                all.add(key.primary() ? 0 : all.size(), ascending(key, true));
            } else if (rule instanceof Rule.Index index && index.unique()) {
                all.add(index);
            }
        }
        return all;
    }

    private static Rule.Index ascending(Rule rule, boolean unique) {
        return new Rule.Index(
                rule.name(), rule.columns(), Collections.nCopies(rule.columns().size(), false), unique);
    }
}
