package io.quorate.cli.kv;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.io.ShellWords;
import io.quorate.cli.io.TerminalText;
import io.quorate.kv.Condition;
import io.quorate.kv.Entry;
import io.quorate.kv.Operation;
import io.quorate.kv.Outcome;
import io.quorate.kv.Range;
import io.quorate.kv.Transaction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code quorate kv txn}: builds one transaction from arguments that each hold a condition or an operation, and prints
 * its results.
 */
@Command(
        name = "txn",
        description = {
            "Run operations atomically, and print each one's result on a line.",
            "Exits with 1, after running the --else operations, if a condition is false.",
            "Each condition or operation is one argument, whose words are quoted as in a POSIX shell."
        },
        footer = {
            "%nConditions: " + TxnCommand.CONDITIONS + ".",
            "Operations: " + TxnCommand.OPERATIONS + ".",
            "%nExample:%n  quorate kv txn --if 'value state open' --then 'add ann -5' \\%n"
                    + "    --then 'add bob 5' --else 'get state'"
        })
final class TxnCommand implements CommandAction {
    static final String CONDITIONS = "exists KEY, missing KEY, value KEY VALUE, revision KEY N, not CONDITION";
    static final String OPERATIONS =
            "get KEY, put KEY VALUE [LEASE], add KEY N, delete KEY, delete-prefix PREFIX, count PREFIX, scan PREFIX LIMIT";

    @Option(names = "--if", paramLabel = "CONDITION", description = "A condition. All must hold.")
    List<String> conditions = new ArrayList<>();

    @Option(names = "--then", paramLabel = "OPERATION", description = "An operation for when the conditions hold.")
    List<String> then = new ArrayList<>();

    @Option(names = "--else", paramLabel = "OPERATION", description = "An operation for when one is false.")
    List<String> otherwise = new ArrayList<>();

    @Mixin
    final KvOptions.IdempotencyKey once = new KvOptions.IdempotencyKey();

    @Override
    public void run(Invocation invocation) throws IOException {
        if (conditions.isEmpty() && (then.isEmpty() || !otherwise.isEmpty())) {
            throw CommandFailure.invalid("Give --if, or else --then alone. See `quorate kv txn --help`.");
        }
        Operation<?>[] ifTrue = then.stream().map(TxnCommand::operation).toArray(Operation<?>[]::new);
        Operation<?>[] ifFalse = otherwise.stream().map(TxnCommand::operation).toArray(Operation<?>[]::new);
        Condition[] all = conditions.stream().map(TxnCommand::condition).toArray(Condition[]::new);
        Outcome outcome =
                once.store(invocation).run(Transaction.when(all).then(ifTrue).otherwise(ifFalse));
        List<Object> results = Stream.of(outcome.succeeded() ? ifTrue : ifFalse)
                .<Object>map(outcome::result)
                .toList();
        CommandFailure unmet = new CommandFailure(CommandFailure.Kind.CONDITION_FALSE, "A condition is false.");
        if (invocation.options().json) {
            invocation
                    .out()
                    .json((outcome.succeeded() ? JsonObject.ok() : unmet.toJson())
                            .with("revision", outcome.revision())
                            .with(
                                    "value",
                                    results.stream().map(TxnCommand::json).toList()));
        } else {
            for (Object result : results) {
                invocation.out().line(line(result));
            }
        }
        if (!outcome.succeeded()) {
            throw unmet;
        }
    }

    private static Condition condition(String text) {
        List<String> all = ShellWords.split(text);
        boolean negated = !all.isEmpty() && all.get(0).equals("not");
        List<String> words = all.subList(negated ? 1 : 0, all.size());
        Condition condition = switch (shape(words)) {
            case "exists 1" -> Condition.exists(words.get(1));
            case "missing 1" -> Condition.exists(words.get(1)).negated();
            case "value 2" -> Condition.valueIs(words.get(1), words.get(2));
            case "revision 2" -> Condition.revisionIs(words.get(1), number(words.get(2)));
            default ->
                throw CommandFailure.invalid(
                        "'" + TerminalText.oneLine(text) + "' is none of the conditions: " + CONDITIONS + ".");
        };
        return negated ? condition.negated() : condition;
    }

    private static Operation<?> operation(String text) {
        List<String> words = ShellWords.split(text);
        return switch (shape(words)) {
            case "get 1" -> Operation.get(words.get(1));
            case "put 2" -> Operation.put(words.get(1), words.get(2));
            case "put 3" -> Operation.put(words.get(1), words.get(2), lease(words.get(3)));
            case "add 2" -> Operation.add(words.get(1), number(words.get(2)));
            case "delete 1" -> Operation.delete(words.get(1));
            case "delete-prefix 1" -> Operation.delete(Range.prefix(words.get(1)));
            case "count 1" -> Operation.count(Range.prefix(words.get(1)));
            case "scan 2" ->
                Operation.scan(Range.prefix(words.get(1)), (int)
                        Math.max(-1, Math.min(number(words.get(2)), Integer.MAX_VALUE)));
            default ->
                throw CommandFailure.invalid(
                        "'" + TerminalText.oneLine(text) + "' is none of the operations: " + OPERATIONS + ".");
        };
    }

    /** Returns the first word and the number of words after it, such as {@code "put 2"}, for a switch to match. */
    private static String shape(List<String> words) {
        return words.isEmpty() ? "" : words.get(0) + " " + (words.size() - 1);
    }

    private static long number(String word) {
        try {
            return Long.parseLong(word);
        } catch (NumberFormatException e) {
            throw CommandFailure.invalid(
                    "'" + TerminalText.oneLine(word) + "' is not a whole number of up to 64 bits.");
        }
    }

    private static long lease(String word) {
        if (!word.matches("\\d{1,18}")) {
            throw CommandFailure.invalid(
                    "'" + TerminalText.oneLine(word) + "' stands where put takes a lease's id, from `kv lease grant`."
                            + " Quote a value that has spaces.");
        }
        return Long.parseLong(word);
    }

    private static Object json(Object result) {
        if (result instanceof Optional<?> found) {
            return found.isPresent() ? json(found.get()) : false;
        }
        if (result instanceof List<?> entries) {
            return entries.stream().map(TxnCommand::json).toList();
        }
        return result instanceof Entry entry ? EntryPrintFormat.DETAILED.json(entry) : result;
    }

    private static String line(Object result) {
        if (result instanceof Optional<?> found) {
            return found.map(TxnCommand::line).orElse("");
        }
        if (result instanceof List<?> entries) {
            return entries.stream().map(TxnCommand::line).collect(Collectors.joining("\t"));
        }
        return result instanceof Entry entry ? EntryPrintFormat.PLAIN.line(entry) : result.toString();
    }
}
