package io.quorate.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.CsvFieldCodec;
import io.quorate.cli.io.JsonObject;
import io.quorate.kv.Entry;
import io.quorate.kv.Snapshot;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Iterator;
import java.util.function.Supplier;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code quorate kv export}: streams the entries of one snapshot, in a form that {@link ImportCommand} reads back
 * exactly.
 */
@Command(
        name = "export",
        description = {
            "Print the entries of one revision, in a form that `kv import` reads back exactly.",
            "Writers need not stop. Leases, revisions and history are not exported; a backup has those."
        },
        footer = "%nExample:%n  quorate kv export > store.csv%n  quorate kv export user/ --format jsonl --at 1h")
final class ExportCommand extends RangeCommands.Ranged {
    @Option(names = "--format", paramLabel = "NAME", description = "csv, tsv or jsonl. Default: csv.")
    KeyValueRow.Format format = KeyValueRow.Format.CSV;

    @Option(names = "--spreadsheet", description = "Mark text that a spreadsheet would run as a formula.")
    boolean spreadsheet;

    @Override
    public void run(Invocation invocation) throws IOException {
        if (spreadsheet && format == KeyValueRow.Format.JSONL) {
            throw CommandFailure.invalid("--spreadsheet is for csv and tsv.");
        }
        if (invocation.options().json && (spreadsheet || format != KeyValueRow.Format.CSV)) {
            throw CommandFailure.invalid(
                    "--json prints one list, which `kv import` does not read. Leave it out to get that format.");
        }
        Snapshot past = at.past(invocation.store());
        try (Snapshot snapshot = past != null ? past : invocation.store().snapshot()) {
            Iterator<Entry> entries = snapshot.scan(range()).iterator();
            if (invocation.options().json) {
                EntryPrintFormat.PLAIN.print(invocation, entries);
                return;
            }
            // Fetch the first page now, so that a denied export does not print a header.
            boolean unused = entries.hasNext();
            Supplier<@Nullable KeyValueRow> rows = () -> {
                Entry entry = entries.hasNext() ? entries.next() : null;
                return entry == null ? null : new KeyValueRow(entry.key(), entry.value());
            };
            write(rows, invocation.out().bytes(), format, spreadsheet);
        }
    }

    static void write(Supplier<@Nullable KeyValueRow> rows, OutputStream out, KeyValueRow.Format format, boolean inert)
            throws IOException {
        if (format == KeyValueRow.Format.JSONL) {
            for (KeyValueRow row = rows.get(); row != null; row = rows.get()) {
                new JsonObject()
                        .withBytes("key", row.key())
                        .withBytes("value", row.value())
                        .writeTo(out);
                out.write('\n');
            }
            return;
        }
        CSVFormat csv = CSVFormat.RFC4180
                .builder()
                .setDelimiter(format == KeyValueRow.Format.TSV ? '\t' : ',')
                .setRecordSeparator('\n')
                .get();
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        csv.printRecord(text, "key", "value");
        for (KeyValueRow row = rows.get(); row != null; row = rows.get()) {
            csv.printRecord(
                    text,
                    field(CsvFieldCodec.encodeKey(row.key(), inert), row.key(), format),
                    field(CsvFieldCodec.encode(row.value(), inert), row.value(), format));
        }
        text.flush();
    }

    /**
     * Uses Base64 for a TSV field that has both a tab and a line break. Its lines could otherwise be taken for rows,
     * and {@link TsvQuoteCheck} would refuse the file as ambiguous.
     */
    private static String field(String usual, byte[] bytes, KeyValueRow.Format format) {
        boolean doubtful = format == KeyValueRow.Format.TSV
                && usual.contains("\t")
                && (usual.contains("\n") || usual.contains("\r"));
        return doubtful ? CsvFieldCodec.inBase64(bytes) : usual;
    }
}
