package io.quorate.sql.state;

import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.ViewDefinition;
import io.quorate.sql.syntax.SchemaExpression;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how much of the memory budget a schema uses: its own objects, the engine's objects for its empty tables,
 * and the copies of its text that a checkpoint makes. The estimate depends on the schema alone, so every replica
 * refuses the same definition.
 */
final class SchemaHeapCost {
    private static final long TABLE_BYTES = 8192;
    private static final long COLUMN_BYTES = 1024;
    private static final long RULE_BYTES = 4096;
    private static final long RULE_COLUMN_BYTES = 256;
    private static final long VIEW_BYTES = 2048;
    private static final long SEQUENCE_BYTES = 1024;

    /**
     * A name, an ENUM label or a comment is kept in a few copies, and takes up to three bytes a character in a
     * checkpoint.
     */
    private static final long TEXT_BYTES_PER_CHAR = 24;

    private static final long LABEL_BYTES = 256;

    /** An expression is kept as two syntax trees, the service's and the engine's. */
    private static final long TREE_BYTES_PER_CHAR = 128;

    private SchemaHeapCost() {}

    static long of(DatabaseSchema schema) {
        return schema.tables().values().stream().mapToLong(SchemaHeapCost::of).sum()
                + schema.views().values().stream().mapToLong(SchemaHeapCost::of).sum()
                + schema.sequences().keySet().stream()
                        .mapToLong(name -> SEQUENCE_BYTES + ofText(name))
                        .sum();
    }

    private static long of(TableDefinition table) {
        long bytes = TABLE_BYTES + ofText(table.name()) + ofText(table.comment());
        for (ColumnDefinition field : table.fields()) {
            bytes += COLUMN_BYTES + ofText(field.name()) + ofText(field.comment()) + of(field.formula());
            bytes += field.identity() == null ? 0 : SEQUENCE_BYTES + ofText(table.name());
            for (String label : field.type().labels()) {
                bytes += LABEL_BYTES + ofText(label);
            }
        }
        // Each index also has the columns of the table's key.
        int keyColumns = table.keyColumnCount();
        for (ConstraintOrIndex rule : table.rules()) {
            bytes += RULE_BYTES + ofText(table.name()) + ofText(rule.name());
            for (String column : rule.columns()) {
                bytes += RULE_COLUMN_BYTES + ofText(column);
            }
            bytes += rule instanceof ConstraintOrIndex.Check check
                    ? of(check.condition())
                    : RULE_COLUMN_BYTES * keyColumns;
        }
        return bytes;
    }

    private static long of(ViewDefinition view) {
        long bytes = VIEW_BYTES + ofText(view.name()) + ofText(view.comment());
        for (String column : view.columns()) {
            bytes += LABEL_BYTES + ofText(column);
        }
        return bytes + TREE_BYTES_PER_CHAR * view.query().text().length();
    }

    private static long of(@Nullable SchemaExpression formula) {
        return formula == null ? 0 : TREE_BYTES_PER_CHAR * formula.text().length();
    }

    private static long ofText(@Nullable String text) {
        return text == null ? 0 : TEXT_BYTES_PER_CHAR * text.length();
    }
}
