package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.Entry;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.Iterator;
import org.apache.commons.csv.CSVFormat;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = {
            "Print every entry as CSV that `kv import` reads back exactly.",
            "It reads page by page, so writes made meanwhile may or may not be in it."
        },
        footer = "%nExample:%n  quorate kv export > store.csv")
final class ExportCommand implements Action {
    @Option(names = "--spreadsheet", description = "Mark text that a spreadsheet would run as a formula.")
    boolean spreadsheet;

    @Override
    public void run(Invocation invocation) throws IOException {
        Iterator<Entry> entries = invocation.store().scan(new byte[0]).iterator();
        if (invocation.options().json) {
            KvCommand.printJson(invocation, entries);
        } else {
            write(entries, invocation.out().bytes(), spreadsheet);
        }
    }

    static void write(Iterator<Entry> entries, OutputStream out, boolean inert) throws IOException {
        CSVFormat format = CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();
        Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        format.printRecord(text, "key", "value");
        while (entries.hasNext()) {
            Entry entry = entries.next();
            format.printRecord(text, CsvField.encodeKey(entry.key(), inert), CsvField.encode(entry.value(), inert));
        }
        text.flush();
    }
}
