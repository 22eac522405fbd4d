package io.quorate.cli;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/**
 * Finds the files in which it is unclear what a quote means. TSV has two dialects: spreadsheets and {@code kv export}
 * quote fields as CSV does, while databases and scripts write a quote as any other character. Read in the first, a file
 * of the second loses quotes, or whole rows between two of them.
 */
final class QuoteDoubt {
    private static final CSVFormat TSV =
            CSVFormat.RFC4180.builder().setDelimiter('\t').get();

    /** Reads the file from its start. */
    interface Reading {
        CsvRows open(boolean quoting) throws IOException;
    }

    private QuoteDoubt() {}

    /** Refuses a file that is valid in both dialects, unless all its quoting is what a writer of the first would do. */
    static void requireNone(Reading file) throws IOException {
        CsvRows quoted = file.open(true);
        if (!quoted.mayLackQuoting()) {
            return;
        }
        long doubtfulLine = 0;
        try {
            CsvRows plain = file.open(false);
            while (plain.next() != null) {
                if (doubtfulLine == 0 && (quoted.next() == null || !agree(quoted.fields(), plain.fields()))) {
                    doubtfulLine = plain.line();
                }
            }
        } catch (Failure notInBoth) {
            doubtfulLine = lineOfJoinedRows(file.open(true));
        }
        if (doubtfulLine > 0) {
            throw Failure.invalid("Line " + doubtfulLine
                    + ": It is unclear whether the quotes here enclose a field or are part of it."
                    + " Give --quotes text if each line is a row as it stands, or --quotes csv if fields are quoted as a"
                    + " spreadsheet or `kv export` quotes them.");
        }
    }

    /**
     * For a file that is not valid without quoting: the first line from which quotes reach from one row into another,
     * with perhaps a faulty one between. It is 0 if there is none, or if some other field cannot do without its quotes.
     */
    private static long lineOfJoinedRows(CsvRows quoted) {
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
        } catch (Failure invalidInBoth) {
            // The import reports it when it gets there.
        }
        return first;
    }

    /** Whether a line, as it stands, is these fields with quotes only where {@code kv export} would put them. */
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
