package io.quorate.cli.kv;

import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.CsvFieldCodec;
import io.quorate.cli.io.TerminalText;
import io.quorate.text.DecodedText;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads keys and values from CSV or TSV, as programs and spreadsheets save it.
 *
 * <p>The header is the first line that has cells named {@code key} and {@code value}. It decides the separator, the two
 * columns, and whether spaces around fields are padding. Lines above it and blank rows are skipped. A field under no
 * column's name is an error, because it usually means that a value holds an unquoted separator and would be cut short.
 */
final class CsvRowReader implements KeyValueRow.Source {
    private static final int MAX_LINES_BEFORE_HEADER = 100;
    private static final int MAX_HEADER_CHARS = 4096;
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};
    private static final List<String> KEY_AND_VALUE = List.of("key", "value");

    private final DecodedText text;
    private final Bounded source;
    private final Header header;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line;
    private List<String> fields = List.of();

    /**
     * What the header line says about the rest of the file.
     *
     * @param names the columns' names in lower case, with an empty string for a column that has none
     * @param spaced whether key or value has spaces around it. If so, spaces around unquoted fields are dropped
     *     too.
     * @param quoted whether the header has quotes, which shows that the file's writer quotes fields
     */
    private record Header(
            long line,
            char separator,
            List<String> names,
            int keyColumn,
            int valueColumn,
            boolean spaced,
            boolean quoted) {}

    /**
     * Reads up to the header, and fails if there is none.
     *
     * @param quoting whether a field may be quoted. Otherwise a quote is a character like any other.
     */
    CsvRowReader(DecodedText text, boolean trim, boolean quoting) throws IOException {
        this.text = text;
        header = findHeader(text);
        source = new Bounded(text.reader());
        parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(header.separator())
                .setQuote(quoting ? Character.valueOf('"') : null)
                .setIgnoreSurroundingSpaces(trim || header.spaced())
                .get()
                .parse(source);
        records = parser.iterator();
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public @Nullable KeyValueRow next() {
        while (true) {
            line = header.line() + parser.getCurrentLineNumber() + 1;
            source.chars = 0;
            try {
                if (!records.hasNext()) {
                    return null;
                }
                fields = records.next().toList();
                if (!isBlank(fields)) {
                    return row(fields);
                }
            } catch (UncheckedIOException e) {
                if (e.getCause() instanceof CSVException) {
                    throw bad(
                            "A quoted field is not closed, or text follows its closing quote. If the quotes in this file are only text, give --quotes text.");
                }
                throw e;
            } catch (IllegalArgumentException e) {
                throw bad(String.valueOf(e.getMessage()));
            }
        }
    }

    /** All the fields of the last row. */
    List<String> fields() {
        return fields;
    }

    /** Whether, judging by its header, this could be plain TSV, in which a quote is an ordinary character. */
    boolean mayLackQuoting() {
        return header.separator() == '\t' && !header.quoted();
    }

    long linesAboveHeader() {
        return header.line() - 1;
    }

    /** The header's names besides key and value. */
    List<String> otherColumns() {
        return header.names().stream()
                .filter(name -> !List.of("", "key", "value").contains(name))
                .toList();
    }

    private KeyValueRow row(List<String> fields) {
        if (fields.size() <= Math.max(header.keyColumn(), header.valueColumn())) {
            throw bad("A key and a value are needed, with '" + separator() + "' between them.");
        }
        for (int column = 0; column < fields.size(); column++) {
            String field = fields.get(column);
            if (column == header.keyColumn() || column == header.valueColumn()) {
                text.requireDecoded(field);
            } else if (!field.isBlank()
                    && (column >= header.names().size()
                            || header.names().get(column).isEmpty())) {
                throw bad(
                        "There are more fields than the header names. Quote a field that holds '" + separator() + "'.");
            }
        }
        return new KeyValueRow(
                CsvFieldCodec.decode(fields.get(header.keyColumn())),
                CsvFieldCodec.decode(fields.get(header.valueColumn())));
    }

    private String separator() {
        return TerminalText.oneLine(String.valueOf(header.separator()));
    }

    private CommandFailure bad(String reason) {
        return CommandFailure.invalid("Line " + line + ": " + reason);
    }

    private static boolean isBlank(List<String> fields) {
        return fields.stream().allMatch(String::isBlank);
    }

    /** Tries each separator on each of the first lines, until one line has cells named key and value. */
    private static Header findHeader(DecodedText text) throws IOException {
        boolean hasZeros = false;
        for (int line = 1; line <= MAX_LINES_BEFORE_HEADER; line++) {
            String candidate = Objects.requireNonNullElse(text.readLine(MAX_HEADER_CHARS), "");
            hasZeros |= candidate.indexOf('\0') >= 0;
            for (char separator : SEPARATORS) {
                List<String> names = cells(candidate, lenient(separator).setIgnoreSurroundingSpaces(true)).stream()
                        .map(CsvRowReader::columnName)
                        .toList();
                if (names.containsAll(KEY_AND_VALUE)) {
                    return header(line, candidate, separator, names);
                }
            }
        }
        throw CommandFailure.invalid(
                "Line 1: The header `key,value` is missing. It must come before the rows, within the first "
                        + MAX_LINES_BEFORE_HEADER + " lines."
                        + (hasZeros ? " " + text.adviceOnZeros() : ""));
    }

    private static Header header(int line, String text, char separator, List<String> names) throws IOException {
        int key = names.indexOf("key");
        int value = names.indexOf("value");
        if (key != names.lastIndexOf("key") || value != names.lastIndexOf("value")) {
            throw CommandFailure.invalid("Line " + line + ": The header has key or value twice.");
        }
        // If the header went on past this line, its remainder would be read as a row.
        if (text.length() >= MAX_HEADER_CHARS
                || text.chars().filter(c -> c == '"').count() % 2 == 1) {
            throw CommandFailure.invalid("Line " + line + ": The header must be one line of under " + MAX_HEADER_CHARS
                    + " characters, with its quotes closed.");
        }
        // Read without quoting, a cell keeps the spaces outside its quotes, so a padded name is not found.
        List<String> raw = cells(text, lenient(separator).setQuote(null));
        boolean spaced = KEY_AND_VALUE.stream()
                .anyMatch(name -> raw.stream()
                        .noneMatch(cell ->
                                cell.equals(cell.strip()) && columnName(cell).equals(name)));
        return new Header(line, separator, names, key, value, spaced, text.contains("\""));
    }

    /** A format that accepts any line, because a title above the header need not be valid CSV. */
    private static CSVFormat.Builder lenient(char separator) {
        return CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setTrailingData(true)
                .setLenientEof(true);
    }

    private static List<String> cells(String line, CSVFormat.Builder format) throws IOException {
        try (CSVParser cells = CSVParser.parse(line, format.get())) {
            return cells.stream().flatMap(CSVRecord::stream).toList();
        }
    }

    private static String columnName(String cell) {
        return cell.replace("\"", "").strip().toLowerCase(Locale.ROOT);
    }

    /**
     * Limits the characters read for one row, so that an unclosed quote cannot pull the rest of the file into memory.
     */
    private static final class Bounded extends FilterReader {
        long chars;

        Bounded(Reader in) {
            super(in);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (chars > KeyValueRow.MAX_CHARS) {
                throw new IllegalArgumentException(
                        "The row has more than " + KeyValueRow.MAX_CHARS + " characters. Is a quote not closed?");
            }
            int count = super.read(buffer, offset, length);
            chars += Math.max(count, 0);
            return count;
        }
    }
}
