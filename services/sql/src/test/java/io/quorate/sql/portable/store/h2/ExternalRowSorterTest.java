package io.quorate.sql.portable.store.h2;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.jdbc.JdbcConnection;
import org.h2.table.Table;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalRowSorterTest {
    /** The smallest heap makes a run of each row, and the largest makes none. */
    @ParameterizedTest
    @CsvSource({"0, 1", "1, 1", "300, 1", "3000, 100000", "3000, 1000000000"})
    void rowsComeAsFromOrderByAndNothingStaysInTheFile(int count, long heapBytes, @TempDir Path folder)
            throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:file:" + folder.resolve("db"));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE t (n INT, note VARCHAR, data VARBINARY)");
            fill(connection, count);
            SessionLocal session = (SessionLocal) ((JdbcConnection) connection).getSession();
            Table table = session.getDatabase().getMainSchema().getTableOrView(session, "T");

            List<String> sorted = new ArrayList<>();
            try (ExternalRowSorter sorter = new ExternalRowSorter(session, table, new int[] {1, 2, 0}, heapBytes)) {
                for (Cursor rows = table.getScanIndex(session).find(session, null, null, false); rows.next(); ) {
                    sorter.add(rows.get());
                }
                sorter.forEachInOrder(row -> sorted.add(row.getValue(1).getString() + ","
                        + row.getValue(2).getString() + "," + row.getValue(0).getString()));
            }

            List<String> expected = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery(
                    "SELECT note, data, n FROM t ORDER BY 1 NULLS FIRST, 2 NULLS FIRST, 3 NULLS FIRST")) {
                while (rows.next()) {
                    expected.add(rows.getString(1) + "," + rows.getString(2) + "," + rows.getString(3));
                }
            }
            assertThat(sorted).hasSize(count).isEqualTo(expected);
            assertThat(session.getDatabase().getStore().getMvStore().getMapNames())
                    .noneMatch(name -> name.startsWith("temp."));
        }
    }

    private static void fill(Connection connection, int count) throws SQLException {
        Random random = new Random(count);
        String almostLong = "a".repeat(ExternalRowSorter.PREFIX_LENGTH - 1);
        String[] notes = {
            null,
            "",
            " ",
            "a",
            "a ",
            "B",
            "\uFFFD",
            "\uD83D\uDE00",
            almostLong,
            almostLong + "a",
            almostLong + "aa",
            almostLong + "ab",
            almostLong + "\uD83D\uDE00"
        };
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, ?, STRINGTOUTF8(?))")) {
            for (int i = 0; i < count; i++) {
                insert.setObject(1, random.nextInt(9) == 0 ? null : random.nextInt(-99, 99));
                insert.setString(2, notes[random.nextInt(notes.length)]);
                insert.setString(3, notes[random.nextInt(notes.length)]);
                insert.execute();
            }
        }
    }
}
