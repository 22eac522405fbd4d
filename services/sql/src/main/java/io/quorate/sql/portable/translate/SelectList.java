package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The result columns of one SELECT: first those that the statement lists, then hidden ones that only the service reads. It also
 * resolves the positions and labels by which ORDER BY and GROUP BY refer to them.
 */
final class SelectList {
    final List<TranslatedQuery.Output> outputs = new ArrayList<>();

    /** For each listed column, the conditions under which it divides by zero. They wait here until it is known which rows reach them. */
    final List<List<String>> zeroDivisors = new ArrayList<>();

    private final StatementCompilation compilation;
    private final ColumnScope columnScope;

    SelectList(StatementCompilation compilation, ColumnScope columnScope) {
        this.compilation = compilation;
        this.columnScope = columnScope;
    }

    void addItem(QueryBody.Item item) {
        if (item instanceof QueryBody.Output output) {
            addListed(output.label(), () -> compilation.terms.of(output.value(), columnScope));
        } else {
            String table = ((QueryBody.Star) item).table();
            int before = outputs.size();
            columnScope.entries.stream()
                    .filter(entry -> table == null ? !entry.hidden() : table.equals(entry.qualifier()))
                    .forEach(entry -> addListed(entry.name(), () -> compilation.zeroDivisors.read(entry.term())));
            if (outputs.size() == before) {
                throw table == null ? SqlError.invalid("A * needs a FROM.") : DatabaseSchema.noTable(table);
            }
        }
        if (outputs.size() > TranslatedQuery.MAX_COLUMNS
                || terms().stream().mapToLong(term -> term.sql().length()).sum() > TypedTerm.MAX_CHARS) {
            throw SqlError.limit("the columns of a query", TranslatedQuery.MAX_COLUMNS);
        }
    }

    /**
     * Resolves an entry of ORDER BY or GROUP BY, which is a position, a label or an expression. ORDER BY prefers a
     * label to a column of the same name, and GROUP BY the column.
     */
    TypedTerm keyed(Expression key, boolean prefersLabel) {
        if (key instanceof Expression.Word word && word.sql().chars().allMatch(Character::isDigit)) {
            int position = word.sql().length() > 4 ? 0 : Integer.parseInt(word.sql());
            if (position < 1 || position > outputs.size()) {
                throw SqlError.invalid("The query has no column " + SqlError.excerpt(word.sql()) + ".");
            }
            return asKey(position - 1);
        }
        if (key instanceof Expression.ColumnName name
                && name.table() == null
                && (prefersLabel
                        || columnScope.entries.stream()
                                .noneMatch(entry -> entry.name().equals(name.name())))) {
            for (int i = 0; i < outputs.size(); i++) {
                if (outputs.get(i).label().equals(name.name())) {
                    return asKey(i);
                }
            }
        }
        return compilation.terms.of(key, columnScope);
    }

    /** Replaces the recorded divisions of each column by a hidden column that is 1 in the rows where one of them is by zero. */
    void flagZeroDivisors(ZeroDivisorSearch search) {
        for (int i = 0; i < zeroDivisors.size(); i++) {
            List<String> conditions = zeroDivisors.set(i, List.of());
            if (!conditions.isEmpty()) {
                outputs.set(
                        i,
                        new TranslatedQuery.Output(
                                outputs.get(i).label(), outputs.get(i).term(), outputs.size()));
                addHidden(search.flag(conditions));
            }
        }
    }

    void addHidden(TypedTerm term) {
        outputs.add(new TranslatedQuery.Output("", term));
    }

    List<TypedTerm> terms() {
        return outputs.stream().map(TranslatedQuery.Output::term).toList();
    }

    int place(TypedTerm term) {
        return TranslatedQuery.place(outputs, term);
    }

    private void addListed(String label, Supplier<TypedTerm> translation) {
        int mark = compilation.zeroDivisors.mark();
        outputs.add(new TranslatedQuery.Output(label, translation.get()));
        zeroDivisors.add(compilation.zeroDivisors.takeOfRowsSince(mark));
    }

    /** Returns a column for use as a key. Its divisions are then reached wherever the key is evaluated. */
    private TypedTerm asKey(int place) {
        compilation.zeroDivisors.addWhere(() -> "", zeroDivisors.get(place));
        return outputs.get(place).term();
    }
}
