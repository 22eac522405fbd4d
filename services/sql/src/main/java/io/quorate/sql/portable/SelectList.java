package io.quorate.sql.portable;

import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * The result columns of one SELECT: first those that the statement lists, then hidden ones that only the service reads. It also
 * resolves the positions and labels by which ORDER BY and GROUP BY refer to them.
 */
final class SelectList {
    final List<Relation.Output> outputs = new ArrayList<>();

    /** For each listed column, the conditions under which it divides by zero. They wait here until it is known which rows reach them. */
    final List<List<String>> zeroDivisors = new ArrayList<>();

    private final Compilation compilation;
    private final Frame frame;

    SelectList(Compilation compilation, Frame frame) {
        this.compilation = compilation;
        this.frame = frame;
    }

    void addItem(Body.Item item) {
        if (item instanceof Body.Output output) {
            addListed(output.label(), () -> compilation.terms.of(output.value(), frame));
        } else {
            String table = ((Body.Star) item).table();
            int before = outputs.size();
            frame.entries.stream()
                    .filter(entry -> table == null ? !entry.hidden() : table.equals(entry.qualifier()))
                    .forEach(entry -> addListed(entry.name(), () -> compilation.zeroDivisors.read(entry.term())));
            if (outputs.size() == before) {
                throw table == null ? SqlError.invalid("A * needs a FROM.") : Schema.noTable(table);
            }
        }
        if (outputs.size() > Relation.MAX_COLUMNS
                || terms().stream().mapToLong(term -> term.sql().length()).sum() > Term.MAX_CHARS) {
            throw SqlError.limit("the columns of a query", Relation.MAX_COLUMNS);
        }
    }

    /**
     * Resolves an entry of ORDER BY or GROUP BY, which is a position, a label or an expression. ORDER BY prefers a
     * label to a column of the same name, and GROUP BY the column.
     */
    Term keyed(Expression key, boolean prefersLabel) {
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
                        || frame.entries.stream()
                                .noneMatch(entry -> entry.name().equals(name.name())))) {
            for (int i = 0; i < outputs.size(); i++) {
                if (outputs.get(i).label().equals(name.name())) {
                    return asKey(i);
                }
            }
        }
        return compilation.terms.of(key, frame);
    }

    /** Replaces the recorded divisions of each column by a hidden column that is 1 in the rows where one of them is by zero. */
    void flagZeroDivisors(DivisorSearch search) {
        for (int i = 0; i < zeroDivisors.size(); i++) {
            List<String> conditions = zeroDivisors.set(i, List.of());
            if (!conditions.isEmpty()) {
                outputs.set(
                        i,
                        new Relation.Output(
                                outputs.get(i).label(), outputs.get(i).term(), outputs.size()));
                addHidden(search.flag(conditions));
            }
        }
    }

    void addHidden(Term term) {
        outputs.add(new Relation.Output("", term));
    }

    List<Term> terms() {
        return outputs.stream().map(Relation.Output::term).toList();
    }

    int place(Term term) {
        return Relation.place(outputs, term);
    }

    private void addListed(String label, Supplier<Term> translation) {
        int mark = compilation.zeroDivisors.mark();
        outputs.add(new Relation.Output(label, translation.get()));
        zeroDivisors.add(compilation.zeroDivisors.takeOfRowsSince(mark));
    }

    /** Returns a column for use as a key. Its divisions are then reached wherever the key is evaluated. */
    private Term asKey(int place) {
        compilation.zeroDivisors.addWhere(() -> "", zeroDivisors.get(place));
        return outputs.get(place).term();
    }
}
