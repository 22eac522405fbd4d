package io.quorate.cli;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads rows from CSV as programs and spreadsheets save it. The header line says how the rest is laid out. */
final class CsvRows implements Row.Source {
    private static final int MAX_LINES_BEFORE_HEADER = 100;
    private static final int MAX_HEADER_CHARS = 4096;
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};

    private final DecodedText text;
    private final Bounded source;
    private final Header header;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line;
    private List<String> fields = List.of();

    /**
     * @param names in lower case, and empty for a column that has none
     * @param spaced whether its cells are padded, in which case the padding of unquoted fields is no part of them
     */
    private record Header(
            long line,
            char separator,
            List<String> names,
            int keyColumn,
            int valueColumn,
            boolean spaced,
            boolean quoted) {}

    /** @param quoting whether a field may be quoted. Otherwise a quote is a character like any other. */
    CsvRows(DecodedText text, boolean trim, boolean quoting) throws IOException {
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
    public @Nullable Row next() {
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

    /** Whether the header leaves open that this is plain TSV, which knows no quoting. */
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

    private Row row(List<String> fields) {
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
        return new Row(
                CsvField.decode(fields.get(header.keyColumn())), CsvField.decode(fields.get(header.valueColumn())));
    }

    private String separator() {
        return Text.oneLine(String.valueOf(header.separator()));
    }

    private Failure bad(String reason) {
        return Failure.invalid("Line " + line + ": " + reason);
    }

    private static boolean isBlank(List<String> fields) {
        return fields.stream().allMatch(String::isBlank);
    }

    private static Header findHeader(DecodedText text) throws IOException {
        for (int line = 1; line <= MAX_LINES_BEFORE_HEADER; line++) {
            String candidate = Objects.requireNonNullElse(text.readLine(MAX_HEADER_CHARS), "");
            for (char separator : SEPARATORS) {
                List<String> cells = cells(candidate, separator);
                List<String> names = cells.stream()
                        .map(cell -> cell.replace("\"", "").strip().toLowerCase(Locale.ROOT))
                        .toList();
                if (names.contains("key") && names.contains("value")) {
                    int key = names.indexOf("key");
                    int value = names.indexOf("value");
                    if (key != names.lastIndexOf("key") || value != names.lastIndexOf("value")) {
                        throw Failure.invalid("Line " + line + ": The header has key or value twice.");
                    }
                    // The rest of it would be taken for a row.
                    if (candidate.length() >= MAX_HEADER_CHARS
                            || candidate.chars().filter(c -> c == '"').count() % 2 == 1) {
                        throw Failure.invalid("Line " + line + ": The header must be one line of under "
                                + MAX_HEADER_CHARS + " characters, with its quotes closed.");
                    }
                    boolean spaced = Stream.of(key, value).map(cells::get).anyMatch(cell -> !cell.equals(cell.strip()));
                    return new Header(line, separator, names, key, value, spaced, candidate.contains("\""));
                }
            }
        }
        throw Failure.invalid(
                "Line 1: The header `key,value` is missing. It must come before the rows, within the first "
                        + MAX_LINES_BEFORE_HEADER + " lines.");
    }

    /** With their quotes and padding, which the parser would drop. Any line will do, since a title need not be CSV. */
    private static List<String> cells(String line, char separator) {
        List<String> cells = new ArrayList<>();
        boolean quoted = false;
        int start = 0;
        for (int at = 0; at < line.length(); at++) {
            quoted ^= line.charAt(at) == '"';
            if (line.charAt(at) == separator && !quoted) {
                cells.add(line.substring(start, at));
                start = at + 1;
            }
        }
        cells.add(line.substring(start));
        return cells;
    }

    /** Keeps one stray quote from pulling a file of any size into memory. */
    private static final class Bounded extends FilterReader {
        long chars;

        Bounded(Reader in) {
            super(in);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (chars > DecodedText.MAX_ROW_CHARS) {
                throw new IllegalArgumentException(
                        "The row has more than " + DecodedText.MAX_ROW_CHARS + " characters. Is a quote not closed?");
            }
            int count = super.read(buffer, offset, length);
            chars += Math.max(count, 0);
            return count;
        }
    }
}
