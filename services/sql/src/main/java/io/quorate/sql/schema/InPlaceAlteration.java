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
public record InPlaceAlteration(
        TableDefinition before,
        TableDefinition after,
        List<ColumnDefinition> columns,
        List<ConstraintOrIndex> added,
        List<ConstraintOrIndex> dropped) {
    /** Returns the change from one definition of a table to another, or nothing if the table must be rebuilt. */
    public static Optional<InPlaceAlteration> between(TableDefinition before, TableDefinition after) {
        int kept = before.fields().size();
        if (!before.name().equals(after.name())
                || after.fields().size() < kept
                || !uncommented(after.fields().subList(0, kept)).equals(uncommented(before.fields()))) {
            return Optional.empty();
        }
        InPlaceAlteration change = new InPlaceAlteration(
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
    public boolean mayBeBroken(ConstraintOrIndex rule) {
        return before.columns().containsAll(rule.columns());
    }

    private boolean leavesValuesAlone() {
        boolean plainColumns = columns.stream().allMatch(field -> field.nullable() && field.formula() == null);
        boolean simpleRules = added.stream()
                        .noneMatch(rule -> rule instanceof ConstraintOrIndex.Check
                                || (rule instanceof ConstraintOrIndex.Key key && key.primary()))
                && dropped.stream().noneMatch(ConstraintOrIndex.Key.class::isInstance);
        boolean oneTest = columns.isEmpty()
                ? added.size() + dropped.size() <= 1
                : dropped.isEmpty() && added.stream().noneMatch(this::mayBeBroken);
        return plainColumns && simpleRules && oneTest;
    }

    private static List<ColumnDefinition> uncommented(List<ColumnDefinition> fields) {
        return fields.stream().map(field -> field.commented(null)).toList();
    }

    private static List<ConstraintOrIndex> without(List<ConstraintOrIndex> all, List<ConstraintOrIndex> some) {
        return all.stream().filter(rule -> !some.contains(rule)).toList();
    }
}
