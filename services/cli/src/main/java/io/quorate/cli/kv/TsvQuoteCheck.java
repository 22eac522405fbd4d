package io.quorate.cli.kv;

import io.quorate.cli.io.CommandFailure;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/**
 * Refuses a TSV file in which it is unclear what a quote means, so that the user must say.
 *
 * <p>TSV has two dialects. Spreadsheets and {@code kv export} quote fields as CSV does. Databases and scripts write a
 * quote like any other character. Reading a file of the second dialect as the first would silently drop its quotes, or
 * merge all the rows between two quotes into one value. This class therefore reads the file both ways and compares the
 * results.
 */
final class TsvQuoteCheck {
    private static final CSVFormat TSV =
            CSVFormat.RFC4180.builder().setDelimiter('\t').get();

    /** Opens the file from its start, in one of the two dialects. */
    interface Reading {
        CsvRowReader open(boolean quoting) throws IOException;
    }

    private TsvQuoteCheck() {}

    /**
     * Fails on a file that is valid in both dialects, unless it has quotes only where a CSV writer would put them. It
     * also fails on quotes that seem to join several rows.
     */
    static void requireUnambiguous(Reading file) throws IOException {
        CsvRowReader quoted = file.open(true);
        if (!quoted.mayLackQuoting()) {
            return;
        }
        long doubtfulLine = 0;
        try {
            CsvRowReader plain = file.open(false);
            while (plain.next() != null) {
                if (doubtfulLine == 0 && (quoted.next() == null || !agree(quoted.fields(), plain.fields()))) {
                    doubtfulLine = plain.line();
                }
            }
        } catch (CommandFailure notInBoth) {
            doubtfulLine = lineOfJoinedRows(file.open(true));
        }
        if (doubtfulLine > 0) {
            throw CommandFailure.invalid("Line " + doubtfulLine
                    + ": It is unclear whether the quotes here enclose a field or are part of it."
                    + " Give --quotes text if each line is a row as it stands, or --quotes csv if fields are quoted as a"
                    + " spreadsheet or `kv export` quotes them.");
        }
    }

    /**
     * Examines a file that is invalid without quoting, perhaps only because of one faulty row. Returns the first line
     * on which a quoted field spans lines whose first and last each look like a row. Returns 0 if there is none, or if
     * some field makes sense only with its quotes, which settles the dialect.
     */
    private static long lineOfJoinedRows(CsvRowReader quoted) {
        long first = 0;
        try {
            while (quoted.next() != null) {
                List<String> fields = quoted.fields();
                String[] lines = String.join("\t", fields).split("\r\n|\r|\n", -1);
                boolean endsAreRows = Stream.of(lines[0], lines[lines.length - 1])
                        .allMatch(line -> line.split("\t", -1).length == fields.size());
                if (!endsAreRows) {
                    return 0;
                }
                first = first == 0 && lines.length > 1 ? quoted.line() : first;
            }
        } catch (CommandFailure invalidInBoth) {
            // The import reports this error when it reaches that row.
        }
        return first;
    }

    /**
     * Whether the line as written equals these parsed fields, with quotes only where {@code kv export} would put them.
     */
    private static boolean agree(List<String> fields, List<String> written) {
        String line = String.join("\t", written);
        int at = 0;
        for (String field : fields) {
            String quoted = '"' + field.replace("\"", "\"\"") + '"';
            if (line.startsWith(quoted, at) && TSV.format(field).equals(quoted)) {
                at += quoted.length() + 1;
            } else if (line.startsWith(field, at) && !line.startsWith("\"", at)) {
                at += field.length() + 1;
            } else {
                return false;
            }
        }
        return at == line.length() + 1;
    }
}
