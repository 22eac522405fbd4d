package io.quorate.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.io.CsvFieldCodec;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.ResultOutput;
import io.quorate.cli.io.TerminalText;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jline.utils.WCWidth;
import org.jspecify.annotations.Nullable;

/** Prints a statement's result as a table, CSV or JSON. Rows are streamed, so a result need not fit in memory. */
final class SqlResultPrinter {
    enum Form {
        TABLE,
        CSV,
        /** CSV in which text that a spreadsheet would run as a formula is put behind a marker. */
        SPREADSHEET,
        JSON
    }

    /**
     * A table's column widths are measured on this many first rows. A later value that is wider is still printed whole.
     */
    private static final int MEASURED_ROWS = 1000;

    private static final int MEASURED_CHARS = 1 << 20;
    private static final int WIDEST_COLUMN = 80;

    private final ResultOutput out;
    private final Form form;

    SqlResultPrinter(ResultOutput out, Form form) {
        this.out = out;
        this.form = form;
    }

    void printCount(long count) throws IOException {
        if (form == Form.JSON) {
            out.json(JsonObject.ok().with("count", count));
        } else if (form == Form.TABLE) {
            out.line(count == 0 ? "OK" : "OK, " + rows(count));
        }
    }

    void printRows(ResultSet results) throws IOException, SQLException {
        ResultSetMetaData columns = results.getMetaData();
        List<String> labels = new ArrayList<>();
        for (int column = 1; column <= columns.getColumnCount(); column++) {
            labels.add(columns.getColumnLabel(column));
        }
        Iterator<List<@Nullable Object>> rows = Stream.iterate(
                        next(results, labels.size()), Objects::nonNull, last -> next(results, labels.size()))
                .iterator();
        Iterable<List<@Nullable Object>> once = () -> rows;
        switch (form) {
            case TABLE -> printTable(labels, columns, rows);
            case CSV, SPREADSHEET -> printCsv(labels, rows);
            case JSON ->
                out.json(new JsonObject()
                        .with("rows", once)
                        .with("columns", labels)
                        .with("ok", true));
        }
    }

    /**
     * Returns the next row, or null at the end. Numbers and booleans keep their types, and other values become text.
     */
    private static @Nullable List<@Nullable Object> next(ResultSet results, int columns) {
        try {
            if (!results.next()) {
                return null;
            }
            List<@Nullable Object> row = new ArrayList<>();
            for (int column = 1; column <= columns; column++) {
                Object value = results.getObject(column);
                row.add(value instanceof Number || value instanceof Boolean ? value : results.getString(column));
            }
            return row;
        } catch (SQLException e) {
            throw SqlExceptionMapper.of(e);
        }
    }

    private void printCsv(List<String> labels, Iterator<List<@Nullable Object>> rows) throws IOException {
        Writer text = new BufferedWriter(new OutputStreamWriter(out.bytes(), UTF_8));
        CSVFormat plain = CSVFormat.RFC4180;
        // An empty text is quoted, which distinguishes it from a null.
        CSVFormat quoting = plain.builder().setQuoteMode(QuoteMode.ALL).get();

        try {
            for (List<?> row = labels; row != null; row = rows.hasNext() ? rows.next() : null) {
                for (int i = 0; i < row.size(); i++) {
                    String field = fieldOf(row.get(i));
                    (field != null && field.isEmpty() ? quoting : plain).print(field, text, i == 0);
                }
                text.write('\n');
            }
        } finally {
            text.flush();
        }
    }

    private @Nullable String fieldOf(@Nullable Object value) {
        if (form == Form.SPREADSHEET && value instanceof String text) {
            return CsvFieldCodec.encode(text.getBytes(UTF_8), true);
        }
        return value == null ? null : textOf(value);
    }

    private void printTable(List<String> labels, ResultSetMetaData columns, Iterator<List<@Nullable Object>> rows)
            throws IOException, SQLException {
        List<List<String>> measured = new ArrayList<>(List.of(cellsOf(labels)));
        for (long chars = 0; measured.size() <= MEASURED_ROWS && chars < MEASURED_CHARS && rows.hasNext(); ) {
            List<String> cells = cellsOf(rows.next());
            chars += cells.stream().mapToLong(String::length).sum();
            measured.add(cells);
        }
        int[] widths = new int[labels.size()];
        boolean[] numeric = new boolean[labels.size()];
        for (int i = 0; i < widths.length; i++) {
            numeric[i] = columns.isSigned(i + 1);
            for (List<String> cells : measured) {
                widths[i] = Math.min(WIDEST_COLUMN, Math.max(widths[i], widthOf(cells.get(i))));
            }
        }
        long count = measured.size() - 1L;
        measured.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        for (List<String> cells : measured) {
            printLine(cells, widths, numeric);
        }
        for (; rows.hasNext(); count++) {
            printLine(cellsOf(rows.next()), widths, numeric);
        }
        out.line("(" + rows(count) + ")");
    }

    private void printLine(List<String> cells, int[] widths, boolean[] numeric) throws IOException {
        StringJoiner line = new StringJoiner(" | ");
        for (int i = 0; i < widths.length; i++) {
            String padding = " ".repeat(Math.max(0, widths[i] - widthOf(cells.get(i))));
            line.add(numeric[i] ? padding + cells.get(i) : cells.get(i) + (i == widths.length - 1 ? "" : padding));
        }
        out.line(line.toString());
    }

    private static List<String> cellsOf(List<? extends @Nullable Object> row) {
        return row.stream()
                .map(value -> value == null ? "NULL" : TerminalText.oneLine(textOf(value)))
                .toList();
    }

    private static String textOf(Object value) {
        if (value instanceof Boolean flag) {
            return flag ? "TRUE" : "FALSE";
        }
        return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    }

    private static int widthOf(String cell) {
        return cell.codePoints()
                .map(point -> Math.max(0, WCWidth.wcwidth(point)))
                .sum();
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }
}
