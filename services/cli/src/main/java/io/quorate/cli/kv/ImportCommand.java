package io.quorate.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.QuorateException;
import io.quorate.RefusedException;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.invocation.ProgressMeter;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalDetector;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Access;
import io.quorate.kv.Condition;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Operation;
import io.quorate.kv.Transaction;
import io.quorate.text.DecodedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code quorate kv import}: stores the rows of a file, in two passes over a private copy of it.
 *
 * <p>The first pass checks every row's syntax, size and access, so that a bad file writes nothing. The second writes
 * the rows in order, in atomic batches. An import that stops halfway has therefore written a first part of the file,
 * and can be run again.
 */
@Command(
        name = "import",
        description = {
            "Store the rows of a CSV or TSV file with the header key,value, or of JSON Lines with those fields.",
            "The whole file is checked before anything is written."
        },
        footer = "%nExample:%n  quorate kv import store.csv")
final class ImportCommand implements CommandAction {
    /** Whether quotes in a file enclose fields, as in CSV, or are ordinary text. */
    enum Quotes {
        CSV,
        TEXT
    }

    private static final int BATCH_BYTES = 512 << 10;
    private static final int BATCH_ROWS = 4096;

    /** A transaction with one condition on a value is this much longer than a put of the same key and value. */
    private static final int PROBE_EXCESS_BYTES = 13;

    @Parameters(paramLabel = "FILE", description = "The file; - is standard input.")
    Path file = Path.of("-");

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description = "csv, tsv or jsonl. Default: by the file's name or start.")
    KeyValueRow.@Nullable Format format;

    @Option(names = "--encoding", paramLabel = "NAME", description = "Default: by byte order mark, else UTF-8.")
    Charset encoding = UTF_8;

    @Option(names = "--trim", description = "Drop the spaces around fields that are not quoted.")
    boolean trim;

    @Option(
            names = "--quotes",
            paramLabel = "csv|text",
            description = "Whether quotes enclose fields, or are text. Default: csv, unless a TSV file leaves a doubt.")
    @Nullable
    Quotes quotes;

    @Option(names = "--progress", description = "Draw the progress bar even if this is not a terminal.")
    boolean progress;

    @Override
    public void run(Invocation invocation) throws IOException {
        // A private copy can be read twice even if the file is a pipe, and cannot change once it has been checked.
        Path path = Files.createTempFile("quorate-import", null);
        try (FileChannel copy = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            try (InputStream in = invocation.open(file)) {
                in.transferTo(Channels.newOutputStream(copy));
            }
            Contents contents = () -> new FromStart(copy);
            long rows = check(invocation, open(contents, quotes));
            write(invocation, open(contents, quotes == null ? Quotes.CSV : quotes), rows);
            invocation.result(
                    JsonObject.ok().with("imported", rows), "Imported " + rows + (rows == 1 ? " row." : " rows."));
        }
    }

    /** A file's bytes. Each call opens an independent stream from the start. */
    interface Contents {
        InputStream open() throws IOException;
    }

    /** Opens the reader for a file's format, which is detected from its first character if {@code format} is null. */
    static KeyValueRow.Source open(
            Contents file, Charset encoding, KeyValueRow.@Nullable Format format, boolean trim, @Nullable Quotes quotes)
            throws IOException {
        DecodedText text = new DecodedText(file.open(), encoding);
        if (format == null ? JsonLinesRowReader.startsWithBrace(text) : format == KeyValueRow.Format.JSONL) {
            return new JsonLinesRowReader(text);
        }
        if (quotes == null) {
            TsvQuoteCheck.requireUnambiguous(
                    quoting -> new CsvRowReader(new DecodedText(file.open(), encoding), trim, quoting));
        }
        return new CsvRowReader(text, trim, quotes != Quotes.TEXT);
    }

    private KeyValueRow.Source open(Contents contents, @Nullable Quotes meaning) throws IOException {
        try {
            boolean named = format == null && file.toString().matches("(?is).*\\.(jsonl|ndjson)");
            return open(contents, encoding, named ? KeyValueRow.Format.JSONL : format, trim, meaning);
        } catch (CommandFailure e) {
            throw e.prefixedWith("Nothing was imported.");
        }
    }

    private ProgressMeter meter(Invocation invocation, String task, long total) {
        return new ProgressMeter(
                invocation, task, total, progress || (TerminalDetector.isTerminal() && !invocation.isShell()));
    }

    /** Reads the whole file without writing, tells the user what will be left out, and returns the number of rows. */
    private long check(Invocation invocation, KeyValueRow.Source rows) throws IOException {
        long count = 0;
        KeyValueRow largest = null;
        long largestLine = 0;
        long paddedLine = 0;
        try (ProgressMeter meter = meter(invocation, "Checking", 0)) {
            Access access = invocation.store().status().access();
            for (KeyValueRow row = rows.next(); row != null; row = rows.next()) {
                requireWritable(row, rows.line(), access);
                if (largest == null || row.size() > largest.size()) {
                    largest = row;
                    largestLine = rows.line();
                }
                if (paddedLine == 0 && (isPadded(row.key()) || isPadded(row.value()))) {
                    paddedLine = rows.line();
                }
                meter.reach(++count);
            }
            if (largest != null) {
                requireFit(invocation.store(), largest, largestLine);
            }
        } catch (CommandFailure | QuorateException e) {
            throw CommandFailure.of(e).prefixedWith("Nothing was imported.");
        }
        if (rows instanceof CsvRowReader csv && csv.linesAboveHeader() > 0) {
            invocation.note(
                    "The header is on line " + (csv.linesAboveHeader() + 1) + ". What is above it is not imported.");
        }
        if (rows instanceof CsvRowReader csv && !csv.otherColumns().isEmpty()) {
            invocation.note("Only key and value are imported, and not "
                    + TerminalText.oneLine(csv.otherColumns().toString()) + ".");
        }
        if (paddedLine > 0 && !trim && rows instanceof CsvRowReader) {
            invocation.note("Spaces around a field, first on line " + paddedLine + ", are kept; --trim drops them.");
        }
        return count;
    }

    private static void requireWritable(KeyValueRow row, long line, Access access) {
        try {
            var unused = Operation.put(row.key(), row.value());
        } catch (IllegalArgumentException e) {
            throw CommandFailure.of(e).prefixedWith("Line " + line + ":");
        }
        if (!access.mayWrite(row.key())) {
            throw new CommandFailure(
                    CommandFailure.Kind.DENIED, "Line " + line + ": This identity may not write that key.");
        }
    }

    /**
     * Checks that the cluster accepts a request as large as this row's put. Only the cluster knows its limit, so it is
     * sent a transaction of the same length that writes nothing.
     */
    private static void requireFit(KeyValueClient store, KeyValueRow row, long line) {
        byte[] padding = new byte[Math.max(0, row.value().length - PROBE_EXCESS_BYTES)];
        try {
            store.run(Transaction.when(Condition.valueIs(row.key(), padding)));
        } catch (RefusedException e) {
            throw CommandFailure.of(e).prefixedWith("Line " + line + ":");
        }
    }

    /**
     * Writes the rows, reading each batch while the previous one is in flight. A batch that is refused is split in
     * halves and sent again.
     */
    private void write(Invocation invocation, KeyValueRow.Source rows, long total) throws IOException {
        KeyValueClient store = invocation.store();
        long written = 0;
        try (ProgressMeter meter = meter(invocation, "Writing", total)) {
            for (List<Operation<Long>> batch = batch(rows); !batch.isEmpty(); ) {
                CompletableFuture<?> sent = send(store, batch);
                List<Operation<Long>> next = batch(rows);
                for (Deque<List<Operation<Long>>> parts = new ArrayDeque<>(List.of(batch)); !parts.isEmpty(); ) {
                    List<Operation<Long>> part = parts.pop();
                    if (wasTaken(part.size() == batch.size() ? sent : send(store, part), part.size())) {
                        written += part.size();
                        meter.reach(written);
                    } else {
                        parts.push(part.subList(part.size() / 2, part.size()));
                        parts.push(part.subList(0, part.size() / 2));
                    }
                }
                batch = next;
            }
        } catch (CompletionException e) {
            throw CommandFailure.of(e)
                    .prefixedWith("The import stopped after " + written + " rows, and can be run again.");
        }
    }

    private static List<Operation<Long>> batch(KeyValueRow.Source rows) throws IOException {
        List<Operation<Long>> batch = new ArrayList<>();
        long bytes = 0;
        for (KeyValueRow row; bytes < BATCH_BYTES && batch.size() < BATCH_ROWS && (row = rows.next()) != null; ) {
            batch.add(Operation.put(row.key(), row.value()));
            bytes += row.size();
        }
        return batch;
    }

    private static CompletableFuture<?> send(KeyValueClient store, List<Operation<Long>> puts) {
        try {
            return puts.size() == 1 ? store.submit(puts.get(0)) : store.submit(Transaction.of(puts));
        } catch (QuorateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /**
     * Waits for a batch. Returns false if several rows were refused, since fewer at once may fit, and throws on any
     * other failure.
     */
    private static boolean wasTaken(CompletableFuture<?> sent, int rows) {
        try {
            sent.join();
            return true;
        } catch (CompletionException e) {
            if (rows > 1 && e.getCause() instanceof RefusedException) {
                return false;
            }
            throw e;
        }
    }

    private static boolean isPadded(byte[] field) {
        return field.length > 0 && (field[0] == ' ' || field[field.length - 1] == ' ');
    }

    /**
     * Reads the temporary copy from its start, at a position of its own. The copy is unlinked as soon as it is opened,
     * so it cannot be opened again by name.
     */
    private static final class FromStart extends InputStream {
        private final FileChannel file;
        private long position;

        FromStart(FileChannel file) {
            this.file = file;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = file.read(ByteBuffer.wrap(into, offset, length), position);
            position += Math.max(0, count);
            return count;
        }
    }
}
