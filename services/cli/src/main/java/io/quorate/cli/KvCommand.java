package io.quorate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.kv.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The key-value store's commands. The shell runs one object many times, so none keeps anything but its arguments. */
@Command(
        name = "kv",
        description = "Read and write the key-value store.",
        subcommands = {
            KvCommand.Put.class,
            KvCommand.Get.class,
            KvCommand.Delete.class,
            KvCommand.Add.class,
            KvCommand.Scan.class,
            ImportCommand.class,
            ExportCommand.class
        },
        footer = {
            "%nPut -- before a key or value that starts with a dash.",
            "%nExample:%n  quorate kv put greeting hello%n  quorate kv get greeting"
        })
final class KvCommand {
    /** Prints entries as JSON. The first page is fetched first, so that most failures come before any output. */
    static void printJson(Invocation invocation, Iterator<Entry> entries) throws IOException {
        boolean unused = entries.hasNext();
        Iterator<Json> objects = new Iterator<>() {
            @Override
            public boolean hasNext() {
                return entries.hasNext();
            }

            @Override
            public Json next() {
                Entry entry = entries.next();
                return new Json().withBytes("key", entry.key()).withBytes("value", entry.value());
            }
        };
        invocation
                .out()
                .json(new Json().with("value", (Iterable<Json>) () -> objects).with("ok", true));
    }

    /** A command about one key. */
    abstract static class Keyed implements Action {
        @Parameters(index = "0", paramLabel = "KEY", description = "The key.")
        String key = "";

        byte[] key() {
            return key.getBytes(UTF_8);
        }

        Failure missing() {
            return new Failure(Failure.Kind.NOT_FOUND, "There is no key '" + Text.escape(key()) + "'.");
        }
    }

    @Command(
            name = "put",
            description = "Store a value.",
            footer = "%nExample:%n  quorate kv put greeting hello%n  quorate kv put logo --file logo.png")
    static final class Put extends Keyed {
        /** Far past the default of request.max-bytes, but an endless file must end somewhere. */
        private static final int MAX_FILE_BYTES = 256 << 20;

        @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE", description = "The value, as text.")
        @Nullable
        String value;

        @Option(names = "--file", paramLabel = "FILE", description = "Take the value from a file; - is standard input.")
        @Nullable
        Path file;

        @Override
        public void run(Invocation invocation) throws IOException {
            byte[] bytes;
            if (value != null && file == null) {
                bytes = value.getBytes(UTF_8);
            } else if (value == null && file != null) {
                bytes = read(invocation, file);
            } else {
                throw Failure.invalid("Give either a VALUE or --file.");
            }
            invocation.store().put(key(), bytes);
            invocation.result(Json.ok(), "");
        }

        private static byte[] read(Invocation invocation, Path file) throws IOException {
            try (InputStream in = invocation.open(file)) {
                byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
                if (in.read() >= 0) {
                    throw new Failure(
                            Failure.Kind.REFUSED,
                            file + " is longer than " + MAX_FILE_BYTES
                                    + " bytes, the most that this command sends whatever request.max-bytes allows.");
                }
                return bytes;
            }
        }
    }

    @Command(
            name = "get",
            description = "Print a value and a newline. Exits with 1 if the key is missing.",
            footer = "%nExample:%n  quorate kv get greeting%n  quorate kv get logo --raw > logo.png")
    static final class Get extends Keyed {
        @Option(names = "--raw", description = "Add no newline.")
        boolean raw;

        @Override
        public void run(Invocation invocation) throws IOException {
            byte[] value = invocation.store().get(key()).orElseThrow(this::missing);
            if (invocation.options().json) {
                invocation.out().json(Json.ok().withBytes("value", value));
                return;
            }
            invocation.out().bytes().write(value);
            if (!raw) {
                invocation.out().line("");
            }
        }
    }

    @Command(
            name = "delete",
            description = "Remove a key. Exits with 1 if it was missing.",
            footer = "%nExample:%n  quorate kv delete greeting")
    static final class Delete extends Keyed {
        @Override
        public void run(Invocation invocation) throws IOException {
            if (!invocation.store().delete(key())) {
                throw missing();
            }
            invocation.result(Json.ok(), "");
        }
    }

    @Command(
            name = "add",
            description = "Add to a decimal counter, which starts at 0, and print the sum.",
            footer = "%nExample:%n  quorate kv add visits 1")
    static final class Add extends Keyed {
        @Parameters(index = "1", paramLabel = "N", description = "A whole number, which may be negative.")
        long amount;

        @Override
        public void run(Invocation invocation) throws IOException {
            String sum = Long.toString(invocation.store().add(key(), amount));
            invocation.result(Json.ok().with("value", sum), sum);
        }
    }

    @Command(
            name = "scan",
            description = {
                "List entries in key order, as KEY, a tab and VALUE.",
                "Control characters are escaped. Exits with 1 if no key has the prefix."
            },
            footer = "%nExample:%n  quorate kv scan user/ --limit 20")
    static final class Scan implements Action {
        @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only keys that start with this.")
        String prefix = "";

        @Option(names = "--from", paramLabel = "KEY", description = "Start at this key, or the next after it.")
        String from = "";

        @Option(names = "--limit", paramLabel = "N", description = "At most this many entries.")
        long limit = Long.MAX_VALUE;

        @Override
        public void run(Invocation invocation) throws IOException {
            if (limit < 1) {
                throw Failure.invalid("--limit must be at least 1.");
            }
            byte[] prefixBytes = prefix.getBytes(UTF_8);
            Iterator<Entry> entries = invocation
                    .store()
                    .scan(prefixBytes, from.getBytes(UTF_8), limit)
                    .iterator();
            if (!prefix.isEmpty() && !entries.hasNext()) {
                throw new Failure(Failure.Kind.NOT_FOUND, "No key matches '" + Text.escape(prefixBytes) + "'.");
            }
            if (invocation.options().json) {
                printJson(invocation, entries);
                return;
            }
            while (entries.hasNext()) {
                Entry entry = entries.next();
                invocation.out().line(Text.escape(entry.key()) + '\t' + Text.escape(entry.value()));
            }
        }
    }
}
