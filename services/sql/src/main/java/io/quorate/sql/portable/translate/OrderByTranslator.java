package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.TableIndexes;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.syntax.SortKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the ORDER BY of one SELECT so that every engine returns the rows in the same order. It states where NULL
 * sorts, and breaks ties by further columns.
 */
final class OrderByTranslator {
    /** An entry of ORDER BY, with its text. */
    private record Key(TypedTerm term, boolean descending, String sql) {}

    private final ColumnScope columnScope;
    private final List<TranslatedQuery.Output> outputs;
    private final List<SortKey> directions = new ArrayList<>();
    private final List<TypedTerm> terms = new ArrayList<>();

    /** @param outputs the list of the SELECT, which may still grow */
    OrderByTranslator(ColumnScope columnScope, List<TranslatedQuery.Output> outputs) {
        this.columnScope = columnScope;
        this.outputs = outputs;
    }

    List<TypedTerm> terms() {
        return terms;
    }

    SortKey direction(int key) {
        return directions.get(key);
    }

    void add(SortKey direction, TypedTerm term) {
        directions.add(direction);
        terms.add(term);
    }

    /**
     * Appends the sort keys of the views and subqueries in FROM, so that rows which tie in this query's own keys keep
     * the order they had there.
     */
    void inherit(List<FromTranslator.Member> members) {
        for (FromTranslator.Member member : members) {
            if (member.rows() != null) {
                member.rows()
                        .order()
                        .forEach(key -> add(key.direction(), member.columns().get(key.place())));
            }
        }
    }

    void over(GroupByTranslator grouping) {
        terms.replaceAll(grouping::over);
    }

    /** The ORDER BY clause with just the given keys, for when they are already a total order. */
    String sql() {
        return text(listedKeys().values().stream().map(Key::sql).toList());
    }

    /**
     * The ORDER BY clause of a total order. Ties are broken by the result's columns, unless the keys include a primary
     * key.
     *
     * @param table the one source whose rows are sorted, neither joined, grouped nor distinct, if there is one
     */
    String wholeSql(FromTranslator.@Nullable Member table) {
        return text(wholeKeys(table).stream().map(Key::sql).toList());
    }

    /** Whether every engine finds the rows in their order through the primary key, and so can stop at a limit. */
    boolean followsPrimaryKey(FromTranslator.Member table) {
        List<Key> keys = wholeKeys(table);
        return keys.stream()
                        .map(key -> key.term().sql())
                        .toList()
                        .equals(table.primaryKey().stream().map(TypedTerm::sql).toList())
                && keys.stream().allMatch(key -> key.descending() == keys.get(0).descending())
                && columnScope.conjuncts.stream().noneMatch(conjunct -> mayLeavePrimaryKey(table, conjunct.sql()));
    }

    /**
     * The ORDER BY clause that follows the primary key. It names the columns and not their positions, since an
     * enclosing UNION or IN may convert the result's columns.
     */
    String primaryKeySql(FromTranslator.Member table) {
        return text(wholeKeys(table).stream()
                .map(key -> key.term().sql() + (key.descending() ? " DESC" : ""))
                .toList());
    }

    private static String text(List<String> keys) {
        return keys.isEmpty() ? "" : " ORDER BY " + TranslatedQuery.join(keys.stream(), ", ");
    }

    /** Whether a condition may make an engine take another index, or several parts of the primary one. */
    private static boolean mayLeavePrimaryKey(FromTranslator.Member member, String condition) {
        List<ConstraintOrIndex.Index> indexes = TableIndexes.of(Objects.requireNonNull(member.table()));
        boolean branches = condition.contains(" OR ") || condition.contains(" IN (");
        return indexes.stream()
                .skip(branches ? 0 : 1)
                .anyMatch(index -> condition.contains(
                        member.columns(index.columns()).get(0).sql()));
    }

    private Map<String, Key> listedKeys() {
        Map<String, Key> keys = new LinkedHashMap<>();
        for (int i = 0; i < terms.size(); i++) {
            addKey(
                    keys,
                    terms.get(i),
                    directions.get(i).descending(),
                    directions.get(i).nullsFirst());
        }
        return keys;
    }

    private List<Key> wholeKeys(FromTranslator.@Nullable Member table) {
        Map<String, Key> keys = listedKeys();
        List<TypedTerm> primary = table == null ? List.of() : table.primaryKey();
        for (TranslatedQuery.Output output : outputs) {
            if (!output.label().isEmpty()
                    && (primary.isEmpty() || !primary.stream().allMatch(column -> keys.containsKey(column.sql())))) {
                addKey(keys, output.term(), false, true);
            }
        }
        return List.copyOf(keys.values());
    }

    /**
     * Adds a key unless it is a constant or a repeat. A key that cannot be NULL gets no NULLS clause, which lets
     * PostgreSQL follow an index.
     */
    private void addKey(Map<String, Key> keys, TypedTerm term, boolean descending, boolean nullsFirst) {
        if (columnScope.isOuterUsedBy(term.sql())) {
            throw DialectErrors.unsupported("An outer column in the order of a subquery");
        }
        if (term.constant() == null) {
            int place = TranslatedQuery.place(outputs, term);
            String key = (place < 0 ? term.sql() : Integer.toString(place + 1)) + (descending ? " DESC" : "");
            // HSQLDB follows an index backwards, to find NULL last, unless some key asks for it there.
            String nulls =
                    !nullsFirst ? " NULLS LAST" : descending ? " NULLS FIRST, " + key + " NULLS LAST" : " NULLS FIRST";
            keys.putIfAbsent(term.sql(), new Key(term, descending, key + (term.nullable() ? nulls : "")));
        }
    }
}
