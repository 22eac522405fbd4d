package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Topic;
import io.quorate.jdbc.text.Intent;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out SHOW TABLES, SHOW SEQUENCES and SHOW COLUMNS in the driver, by picking columns from the service's
 * metadata.
 */
final class Listings {
    private Listings() {}

    static Cursor show(Intent intent, Session session) throws SQLException {
        if (intent.kind() == Intent.Kind.SHOW_TABLES) {
            return pick(session.lookUp(Topic.TABLES, "%"), "TABLE_NAME", "TABLE_TYPE");
        }
        if (intent.kind() == Intent.Kind.SHOW_SEQUENCES) {
            return session.lookUp(Topic.SEQUENCES, "%");
        }
        String pattern = Topic.patternFor(intent.name());
        if (session.lookUp(Topic.TABLES, pattern).next() == null) {
            throw Errors.of(Errors.NO_TABLE, "There is no table or view named " + intent.name() + ".");
        }
        Cursor columns = session.lookUp(Topic.COLUMNS, pattern, "%");
        return pick(columns, "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE", "COLUMN_DEF");
    }

    private static Cursor pick(Cursor all, String... labels) throws SQLException {
        List<String> known = all.columns().stream().map(Column::label).toList();
        List<Integer> picked = Stream.of(labels).map(known::indexOf).toList();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (var row : all.drain()) {
            rows.add(picked.stream().map(index -> row[index]).toArray());
        }
        return Cursor.of(picked.stream().map(all.columns()::get).toList(), rows);
    }
}
