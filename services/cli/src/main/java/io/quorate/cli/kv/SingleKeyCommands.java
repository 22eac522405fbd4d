package io.quorate.cli.kv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.DeniedException;
import io.quorate.RefusedException;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.TerminalDetector;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Condition;
import io.quorate.kv.Entry;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Operation;
import io.quorate.kv.Outcome;
import io.quorate.kv.Snapshot;
import io.quorate.kv.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * {@code kv put}, {@code get}, {@code delete} and {@code add}. Each concerns one key, though {@code delete} also takes
 * a range.
 */
final class SingleKeyCommands {
    private SingleKeyCommands() {}

    /** Runs an operation, in a transaction if it has conditions. */
    private static <T> T runIf(KeyValueClient store, List<Condition> conditions, Operation<T> operation) {
        if (conditions.isEmpty()) {
            return store.run(operation);
        }
        Outcome outcome =
                store.run(Transaction.when(conditions.toArray(Condition[]::new)).then(operation));
        if (!outcome.succeeded()) {
            throw new CommandFailure(
                    CommandFailure.Kind.CONDITION_FALSE, "The condition is false, so nothing was changed.");
        }
        return outcome.result(operation);
    }

    private static CommandFailure missing(String key) {
        return new CommandFailure(
                CommandFailure.Kind.NOT_FOUND, "There is no key '" + TerminalText.escape(key.getBytes(UTF_8)) + "'.");
    }

    /** A command about one key. */
    abstract static class Keyed implements CommandAction {
        @Parameters(index = "0", paramLabel = "KEY", description = "The key.")
        String key = "";

        byte[] key() {
            return key.getBytes(UTF_8);
        }

        CommandFailure missing() {
            return SingleKeyCommands.missing(key);
        }
    }

    @Command(
            name = "put",
            description = "Store a value.",
            footer = "%nExample:%n  quorate kv put greeting hello%n  quorate kv put logo --file logo.png")
    static final class Put extends Keyed {
        /** Far above the default of {@code request.max-bytes}. It keeps an endless input from filling the memory. */
        private static final int MAX_FILE_BYTES = 256 << 20;

        @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE", description = "The value, as text.")
        @Nullable
        String value;

        @Option(names = "--file", paramLabel = "FILE", description = "Take the value from a file; - is standard input.")
        @Nullable
        Path file;

        @Option(names = "--if-absent", description = "Only if the key is missing; else exit with 1.")
        boolean ifAbsent;

        @Mixin
        final KvOptions.Conditions guards = new KvOptions.Conditions();

        @Option(names = "--lease", paramLabel = "ID", description = "Delete the key when this lease ends.")
        long lease;

        @Option(
                names = "--ttl",
                paramLabel = "TIME",
                converter = ArgumentConverters.LongDuration.class,
                description = "Delete the key after this long, by a lease of its own.")
        @Nullable
        Duration timeToLive;

        @Option(names = "--details", description = "Print the revision.")
        boolean details;

        @Mixin
        final KvOptions.IdempotencyKey once = new KvOptions.IdempotencyKey();

        @Override
        public void run(Invocation invocation) throws IOException {
            byte[] bytes;
            if (value != null && file == null) {
                bytes = value.getBytes(UTF_8);
            } else if (value == null && file != null) {
                bytes = read(invocation, file);
            } else {
                throw CommandFailure.invalid("Give either a VALUE or --file.");
            }
            List<Condition> conditions = guards.on(key);
            if (ifAbsent) {
                conditions.add(Condition.exists(key).negated());
            }
            long revision = timeToLive == null
                    ? runIf(once.store(invocation), conditions, Operation.put(key(), bytes, lease))
                    : putExpiring(invocation.store(), conditions, bytes, timeToLive);
            invocation.result(
                    details ? JsonObject.ok().with("revision", revision) : JsonObject.ok(),
                    details ? Long.toString(revision) : "");
        }

        /**
         * Puts the value under a new lease. Without an idempotency key, that lease is revoked again if the put
         * certainly failed.
         */
        private long putExpiring(KeyValueClient store, List<Condition> conditions, byte[] bytes, Duration life) {
            if (lease != 0) {
                throw CommandFailure.invalid("Give --lease or --ttl, not both.");
            }
            String idempotencyKey = once.key;
            if (idempotencyKey != null) {
                // The grant is idempotent too. A repeated put must name the same lease, or it would count as a
                // different request.
                long own = store.once(idempotencyKey + "\0ttl").grantLease(life);
                return runIf(store.once(idempotencyKey), conditions, Operation.put(key(), bytes, own));
            }
            long own = store.grantLease(life);
            try {
                return runIf(store, conditions, Operation.put(key(), bytes, own));
            } catch (CommandFailure | DeniedException | RefusedException | IllegalArgumentException unwritten) {
                store.revokeLease(own);
                throw unwritten;
            }
        }

        private static byte[] read(Invocation invocation, Path file) throws IOException {
            try (InputStream in = invocation.open(file)) {
                byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
                if (in.read() >= 0) {
                    throw new CommandFailure(
                            CommandFailure.Kind.REFUSED,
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
        @Option(names = "--raw", description = "Add no newline, and escape nothing even on a terminal.")
        boolean raw;

        @Option(names = "--details", description = "Print the revision, time, writer, put, key and value on one line.")
        boolean details;

        @Mixin
        final KvOptions.PastRevision at = new KvOptions.PastRevision();

        @Override
        public void run(Invocation invocation) throws IOException {
            Entry entry;
            try (Snapshot past = at.past(invocation.store())) {
                entry = (past == null ? invocation.store().entry(key) : past.entry(key)).orElseThrow(this::missing);
            }
            if (invocation.options().json) {
                invocation
                        .out()
                        .json((details ? EntryPrintFormat.DETAILED : EntryPrintFormat.PLAIN)
                                .addTo(JsonObject.ok(), entry));
                return;
            }
            byte[] shown = details ? EntryPrintFormat.DETAILED.line(entry).getBytes(UTF_8) : entry.value();
            // A pipe gets the value unchanged. A terminal gets it escaped, so that whoever stored the value cannot
            // control the reader's terminal.
            invocation
                    .out()
                    .bytes()
                    .write(
                            raw || !TerminalDetector.printsToTerminal()
                                    ? shown
                                    : TerminalText.lines(new String(shown, UTF_8))
                                            .getBytes(UTF_8));
            if (!raw) {
                invocation.out().line("");
            }
        }
    }

    @Command(
            name = "delete",
            description = {
                "Remove a key, or a range of keys and print their number.",
                "Exits with 1 if there was none. A range goes in steps of up to 8,192 keys."
            },
            footer = "%nExample:%n  quorate kv delete greeting%n  quorate kv delete --prefix session/")
    static final class Delete implements CommandAction {
        @Parameters(arity = "0..1", paramLabel = "KEY", description = "The one key.")
        @Nullable
        String key;

        @Option(names = "--prefix", paramLabel = "PREFIX", description = "The keys that start with this; '' is all.")
        @Nullable
        String prefix;

        @Mixin
        final KvOptions.Bounds bounds = new KvOptions.Bounds();

        @Mixin
        final KvOptions.Conditions guards = new KvOptions.Conditions();

        @Mixin
        final KvOptions.IdempotencyKey once = new KvOptions.IdempotencyKey();

        @Override
        public void run(Invocation invocation) throws IOException {
            if ((key != null) == (prefix != null || bounds.areGiven())) {
                throw CommandFailure.invalid("Give either a KEY, or a range with --prefix, --from or --before.");
            }
            if (key == null) {
                deleteRange(invocation);
            } else if (runIf(once.store(invocation), guards.on(key), Operation.delete(key))) {
                invocation.result(JsonObject.ok(), "");
            } else {
                throw missing(key);
            }
        }

        private void deleteRange(Invocation invocation) throws IOException {
            if (guards.value != null || guards.revision != null) {
                throw CommandFailure.invalid("A condition needs a KEY. `kv txn` can delete a prefix on conditions.");
            }
            long count = once.store(invocation).delete(bounds.within(prefix == null ? "" : prefix));
            if (count == 0) {
                throw new CommandFailure(CommandFailure.Kind.NOT_FOUND, "There is no key in that range.");
            }
            invocation.result(count);
        }
    }

    @Command(
            name = "add",
            description = "Add to a decimal counter, which starts at 0, and print the sum.",
            footer = "%nExample:%n  quorate kv add visits 1")
    static final class Add extends Keyed {
        @Parameters(index = "1", paramLabel = "N", description = "A whole number, which may be negative.")
        long amount;

        @Mixin
        final KvOptions.IdempotencyKey once = new KvOptions.IdempotencyKey();

        @Override
        public void run(Invocation invocation) throws IOException {
            String sum = Long.toString(once.store(invocation).add(key(), amount));
            invocation.result(JsonObject.ok().with("value", sum), sum);
        }
    }
}
