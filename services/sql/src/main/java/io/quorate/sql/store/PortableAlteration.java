package io.quorate.sql.store;

import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Names;
import io.quorate.sql.schema.Alteration;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.syntax.SqlError;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies an ALTER TABLE or a change of indexes in place, by adding columns and creating or dropping indexes. Not every
 * engine can roll such statements back, so it undoes them itself if a later check fails.
 */
final class PortableAlteration {
    private final PortableEngine engine;
    private final Links links;
    private final Reader reader;
    private final Alteration change;
    private final Stored before;
    private final Stored after;

    /** The work that undoes each statement that has run, the latest first. */
    private final Deque<PortableEngine.Work> undos = new ArrayDeque<>();

    PortableAlteration(PortableEngine engine, Reader reader, Alteration change, Stored after) {
        this.engine = engine;
        this.links = engine.links;
        this.reader = reader;
        this.change = change;
        this.before = engine.table(change.before().name());
        this.after = after;
    }

    /** Changes the database, or throws and leaves it as it was. */
    void apply() {
        for (Rule rule : change.added()) {
            if (rule instanceof Rule.Reference reference) {
                Stored parent =
                        reference.parent().equals(after.table.name()) ? after : engine.table(reference.parent());
                ForeignKeys.check(reader, after, reference, parent, change.mayBeBroken(reference));
            }
        }
        if (!after.surelyFits()) {
            engine.scan(
                    before.table,
                    before.table.columns(),
                    row -> after.requireFits(Arrays.copyOf(row, after.types.size())));
        }
        engine.call(() -> links.register.forgetLayout(before));
        try {
            engine.attempt(this::addColumnsAndIndexes, reader.writes);
            after.indexes.stream()
                    .filter(index -> index.unique() && !before.indexes.contains(index) && change.mayBeBroken(index))
                    .forEach(this::requireUnique);
        } catch (SqlError e) {
            undos.forEach(engine::call);
            engine.call(() -> links.register.noteLayout(before));
            throw e;
        }
        Set<String> kept = after.indexDefinitions().keySet();
        before.indexDefinitions().keySet().stream()
                .filter(index -> !kept.contains(index))
                .forEach(index -> engine.call(() -> links.define("DROP INDEX " + index)));
        engine.call(() -> links.register.noteLayout(after));
    }

    private void addColumnsAndIndexes() throws SQLException {
        for (Field field : change.columns()) {
            String column = Names.of(field.name());
            links.addColumn(after.bareName, column, after.types.get(after.place(field.name())));
            undos.push(() -> links.dropAddedColumn(after.bareName, column));
        }
        Set<String> present = before.indexDefinitions().keySet();
        for (Map.Entry<String, String> index : after.indexDefinitions().entrySet()) {
            if (!present.contains(index.getKey())) {
                links.defineIndex(after.name, index.getValue());
                undos.push(() -> links.define("DROP INDEX " + index.getKey()));
            }
        }
    }

    private void requireUnique(Rule.Index index) {
        int[] places = after.places(index.columns());
        String repeated = "SELECT 1 FROM " + after.name + " WHERE " + after.list(places, " IS NOT NULL", " AND ")
                + " GROUP BY " + after.list(places, "", ", ") + " HAVING COUNT(*) > 1 FETCH FIRST 1 ROWS ONLY";
        reader.query(Bind.of(repeated), List.of(), Extent.SMALL, row -> {
            throw Integrity.duplicate(after, index);
        });
    }
}
