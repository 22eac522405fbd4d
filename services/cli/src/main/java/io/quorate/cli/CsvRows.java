package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.Entry;
import io.quorate.kv.Limits;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads entries from CSV as programs and spreadsheets save it. The header line says how the rest is laid out. */
final class CsvRows {
    /** Room for the largest value that the command sends, in Base64. */
    private static final int MAX_ROW_CHARS = 384 << 20;

    private static final int MAX_LINES_BEFORE_HEADER = 100;
    private static final int MAX_HEADER_CHARS = 4096;
    private static final char[] SEPARATORS = {',', ';', '\t', '|'};

    /** Stands for undecodable bytes until their row is known. Being half a pair, it is in no well-formed text. */
    private static final char UNDECODABLE = '\uDC00';

    private final Charset charset;
    private final Bounded source;
    private final Header header;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private long line;

    /** @param spaced whether its cells are padded, in which case the padding of unquoted fields is no part of them */
    private record Header(long line, char separator, int keyColumn, int valueColumn, boolean spaced) {}

    /** The encoding applies unless a byte order mark names another. The stream remains the caller's to close. */
    CsvRows(InputStream in, Charset encoding, boolean trim) throws IOException {
        BufferedInputStream bytes = new BufferedInputStream(in);
        charset = skipByteOrderMark(bytes).orElse(encoding);
        BufferedReader text = new BufferedReader(new InputStreamReader(
                bytes,
                charset.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE))));
        header = findHeader(text);
        source = new Bounded(text);
        parser = CSVFormat.RFC4180
                .builder()
                .setDelimiter(header.separator())
                .setIgnoreSurroundingSpaces(trim || header.spaced())
                .get()
                .parse(source);
        records = parser.iterator();
    }

    /** The line on which the last entry's row began. */
    long line() {
        return line;
    }

    /** The next entry, or null at the end. */
    @Nullable
    Entry next() {
        while (true) {
            line = header.line() + parser.getCurrentLineNumber() + 1;
            source.chars = 0;
            try {
                if (!records.hasNext()) {
                    return null;
                }
                List<String> fields = records.next().toList();
                if (!isBlank(fields)) {
                    return entry(fields);
                }
            } catch (UncheckedIOException e) {
                if (e.getCause() instanceof CSVException) {
                    throw bad("A quoted field is not closed, or text follows its closing quote.");
                }
                throw e;
            } catch (IllegalArgumentException e) {
                throw bad(String.valueOf(e.getMessage()));
            }
        }
    }

    private Entry entry(List<String> fields) {
        if (fields.size() <= Math.max(header.keyColumn(), header.valueColumn())) {
            throw bad("A key and a value are needed, with '" + separator() + "' between them.");
        }
        for (int column = 0; column < fields.size(); column++) {
            String field = fields.get(column);
            if (column != header.keyColumn() && column != header.valueColumn() && !field.isBlank()) {
                throw bad("There are more fields than key and value. Quote a field that holds '" + separator() + "'.");
            }
            if (field.indexOf(UNDECODABLE) >= 0 && field.codePoints().anyMatch(point -> point == UNDECODABLE)) {
                throw bad("The text is not " + charset + ". Name its encoding, as in --encoding windows-1252.");
            }
        }
        return new Entry(
                Limits.requireKey(CsvField.decode(fields.get(header.keyColumn()))),
                CsvField.decode(fields.get(header.valueColumn())));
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

    private static Optional<Charset> skipByteOrderMark(BufferedInputStream in) throws IOException {
        for (Charset candidate : List.of(UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            byte[] mark = "\uFEFF".getBytes(candidate);
            in.mark(mark.length);
            if (Arrays.equals(in.readNBytes(mark.length), mark)) {
                return Optional.of(candidate);
            }
            in.reset();
        }
        return Optional.empty();
    }

    private static Header findHeader(BufferedReader text) throws IOException {
        for (int line = 1; line <= MAX_LINES_BEFORE_HEADER; line++) {
            String candidate = readShortLine(text);
            for (char separator : SEPARATORS) {
                List<String> cells = List.of(candidate.split(Pattern.quote(String.valueOf(separator)), -1));
                List<String> names = cells.stream()
                        .map(cell -> cell.replace("\"", "").strip().toLowerCase(Locale.ROOT))
                        .toList();
                if (names.contains("key") && names.contains("value")) {
                    if (names.stream().filter(name -> !name.isEmpty()).count() > 2) {
                        throw Failure.invalid("Line " + line + ": The header has columns besides key and value.");
                    }
                    boolean spaced = cells.stream().anyMatch(cell -> !cell.equals(cell.strip()));
                    return new Header(line, separator, names.indexOf("key"), names.indexOf("value"), spaced);
                }
            }
        }
        throw Failure.invalid(
                "Line 1: The header `key,value` is missing. It must come before the rows, within the first "
                        + MAX_LINES_BEFORE_HEADER + " lines.");
    }

    private static String readShortLine(BufferedReader text) throws IOException {
        StringBuilder line = new StringBuilder();
        int c = text.read();
        for (; c >= 0 && c != '\n' && c != '\r' && line.length() < MAX_HEADER_CHARS; c = text.read()) {
            line.append((char) c);
        }
        text.mark(1);
        if (c == '\r' && text.read() != '\n') {
            text.reset();
        }
        return line.toString();
    }

    /** Keeps one stray quote from pulling a file of any size into memory. */
    private static final class Bounded extends FilterReader {
        long chars;

        Bounded(Reader in) {
            super(in);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (chars > MAX_ROW_CHARS) {
                throw new IllegalArgumentException(
                        "The row has more than " + MAX_ROW_CHARS + " characters. Is a quote not closed?");
            }
            int count = super.read(buffer, offset, length);
            chars += Math.max(count, 0);
            return count;
        }
    }
}
