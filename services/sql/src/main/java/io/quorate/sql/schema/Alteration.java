package io.quorate.sql.schema;

import java.util.List;
import java.util.Optional;

/**
 * A change of one table that leaves its stored values as they are, so that an engine can make it in place. It adds at
 * most one constraint that existing rows could violate. An engine checks that one before it changes anything else, so a
 * failure leaves nothing to undo.
 *
 * @param columns the added columns, which are NULL in every row
 */
public record Alteration(Table before, Table after, List<Field> columns, List<Rule> added, List<Rule> dropped) {
    /** Returns the change from one definition of a table to another, or nothing if the table must be rebuilt. */
    public static Optional<Alteration> between(Table before, Table after) {
        int kept = before.fields().size();
        if (!before.name().equals(after.name())
                || after.fields().size() < kept
                || !uncommented(after.fields().subList(0, kept)).equals(uncommented(before.fields()))) {
            return Optional.empty();
        }
        Alteration change = new Alteration(
                before,
                after,
                after.fields().subList(kept, after.fields().size()),
                without(after.rules(), before.rules()),
                without(before.rules(), after.rules()));
        return change.leavesValuesAlone() ? Optional.of(change) : Optional.empty();
    }

    /**
     * Whether a constraint covers only columns that existed before, and so must be checked against the existing rows.
     */
    public boolean mayBeBroken(Rule rule) {
        return before.columns().containsAll(rule.columns());
    }

    private boolean leavesValuesAlone() {
        boolean plainColumns = columns.stream().allMatch(field -> field.nullable() && field.formula() == null);
        boolean simpleRules = added.stream()
                        .noneMatch(
                                rule -> rule instanceof Rule.Check || (rule instanceof Rule.Key key && key.primary()))
                && dropped.stream().noneMatch(Rule.Key.class::isInstance);
        boolean oneTest = columns.isEmpty()
                ? added.size() + dropped.size() <= 1
                : dropped.isEmpty() && added.stream().noneMatch(this::mayBeBroken);
        return plainColumns && simpleRules && oneTest;
    }

    private static List<Field> uncommented(List<Field> fields) {
        return fields.stream().map(field -> field.commented(null)).toList();
    }

    private static List<Rule> without(List<Rule> all, List<Rule> some) {
        return all.stream().filter(rule -> !some.contains(rule)).toList();
    }
}
