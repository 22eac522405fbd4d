package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description = {
            "Store the rows of a CSV file with the header key,value.",
            "The whole file is checked before anything is written."
        },
        footer = "%nExample:%n  quorate kv import store.csv")
final class ImportCommand implements Action {
    private static final int BATCH_BYTES = 512 << 10;
    private static final int BATCH_ENTRIES = 8192;

    @Parameters(paramLabel = "FILE", description = "The file; - is standard input.")
    Path file = Path.of("-");

    @Option(names = "--encoding", paramLabel = "NAME", description = "Default: by byte order mark, else UTF-8.")
    Charset encoding = UTF_8;

    @Option(names = "--trim", description = "Drop the spaces around fields that are not quoted.")
    boolean trim;

    @Override
    public void run(Invocation invocation) throws IOException {
        // A private copy can be read twice even if the file is a pipe, and cannot change once it has been checked.
        Path copy = Files.createTempFile("quorate-import", ".csv");
        try {
            try (InputStream in = invocation.open(file);
                    OutputStream out = Files.newOutputStream(copy)) {
                in.transferTo(out);
            }
            check(invocation, copy);
            long rows = write(invocation.store(), copy);
            invocation.result(Json.ok().with("imported", rows), "Imported " + rows + (rows == 1 ? " row." : " rows."));
        } finally {
            Files.delete(copy);
        }
    }

    private void check(Invocation invocation, Path copy) throws IOException {
        int largestBytes = 0;
        long largestLine = 0;
        long paddedLine = 0;
        try (InputStream in = Files.newInputStream(copy)) {
            CsvRows rows = new CsvRows(in, encoding, trim);
            for (Entry entry = rows.next(); entry != null; entry = rows.next()) {
                if (size(entry) > largestBytes) {
                    largestBytes = size(entry);
                    largestLine = rows.line();
                }
                if (paddedLine == 0 && (isPadded(entry.key()) || isPadded(entry.value()))) {
                    paddedLine = rows.line();
                }
            }
            invocation.store().requireRoom(largestBytes);
        } catch (RefusedException e) {
            throw Failure.of(e).after("Nothing was imported. Line " + largestLine + ":");
        } catch (Failure | QuorateException e) {
            throw Failure.of(e).after("Nothing was imported.");
        }
        if (paddedLine > 0 && !trim) {
            invocation.note("Spaces around a field, first on line " + paddedLine + ", are kept; --trim drops them.");
        }
    }

    private long write(KeyValueClient store, Path copy) throws IOException {
        long written = 0;
        try (InputStream in = Files.newInputStream(copy)) {
            CsvRows rows = new CsvRows(in, encoding, trim);
            Entry next = rows.next();
            while (next != null) {
                List<Entry> batch = new ArrayList<>();
                for (long bytes = 0; next != null && bytes < BATCH_BYTES && batch.size() < BATCH_ENTRIES; ) {
                    batch.add(next);
                    bytes += size(next);
                    next = rows.next();
                }
                put(store, batch);
                written += batch.size();
            }
        } catch (QuorateException e) {
            throw Failure.of(e).after("The import stopped after " + written + " rows, and can be run again.");
        }
        return written;
    }

    /** Only a refusal says that a batch is more than this cluster takes at once. */
    private static void put(KeyValueClient store, List<Entry> batch) {
        try {
            store.putAll(batch);
        } catch (RefusedException e) {
            if (batch.size() == 1) {
                throw e;
            }
            put(store, batch.subList(0, batch.size() / 2));
            put(store, batch.subList(batch.size() / 2, batch.size()));
        }
    }

    private static int size(Entry entry) {
        return entry.key().length + entry.value().length;
    }

    private static boolean isPadded(byte[] field) {
        return field.length > 0 && (field[0] == ' ' || field[field.length - 1] == ' ');
    }
}
