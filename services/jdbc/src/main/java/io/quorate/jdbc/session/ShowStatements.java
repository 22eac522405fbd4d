package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.MetadataTopic;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.text.StatementIntent;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out SHOW TABLES, SHOW SEQUENCES and SHOW COLUMNS in the driver, by picking columns from the service's
 * metadata.
 */
final class ShowStatements {
    private ShowStatements() {}

    static RowCursor show(StatementIntent intent, ConnectionSession session) throws SQLException {
        if (intent.kind() == StatementIntent.Kind.SHOW_TABLES) {
            return pick(session.lookUp(MetadataTopic.TABLES, "%"), "TABLE_NAME", "TABLE_TYPE");
        }
        if (intent.kind() == StatementIntent.Kind.SHOW_SEQUENCES) {
            return session.lookUp(MetadataTopic.SEQUENCES, "%");
        }
        String pattern = MetadataTopic.patternFor(intent.name());
        if (session.lookUp(MetadataTopic.TABLES, pattern).next() == null) {
            throw JdbcErrors.of(JdbcErrors.NO_TABLE, "There is no table or view named " + intent.name() + ".");
        }
        RowCursor columns = session.lookUp(MetadataTopic.COLUMNS, pattern, "%");
        return pick(columns, "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE", "COLUMN_DEF");
    }

    private static RowCursor pick(RowCursor all, String... labels) throws SQLException {
        List<String> known = all.columns().stream().map(ResultColumn::label).toList();
        List<Integer> picked = Stream.of(labels).map(known::indexOf).toList();
        List<@Nullable Object[]> rows = new ArrayList<>();
        for (var row : all.drain()) {
            rows.add(picked.stream().map(index -> row[index]).toArray());
        }
        return RowCursor.of(picked.stream().map(all.columns()::get).toList(), rows);
    }
}
