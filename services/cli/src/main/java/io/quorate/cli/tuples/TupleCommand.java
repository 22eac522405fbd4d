package io.quorate.cli.tuples;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.InterruptOnShutdown;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.tuples.Pattern;
import io.quorate.tuples.Terms;
import io.quorate.tuples.Tuple;
import io.quorate.tuples.TupleSpace;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.ScopeType;

/**
 * {@code quorate tuple}, and its subcommands that insert, read and take tuples. The shell reuses one object of each
 * subcommand for all its lines, so a subcommand must keep no state except the arguments that picocli resets.
 */
@Command(
        name = "tuple",
        description = "Insert, read and take tuples.",
        subcommands = {
            TupleCommand.Out.class,
            TupleCommand.Rdp.class,
            TupleCommand.Inp.class,
            TupleCommand.Rd.class,
            TupleCommand.In.class,
            BorrowCommand.class,
            TupleCommand.Cas.class,
            TupleCommand.Replace.class,
            TupleCommand.RdAll.class,
            TupleCommand.InAll.class,
            TupleCommand.Count.class,
            TupleCommand.Renew.class,
            SpaceCommand.class,
            SpaceAccessCommand.class
        },
        footer = {
            "%nTuples and patterns are JSON arrays, and null is the wildcard. 1 is a long, 1.0 a double, and"
                    + " {\"base64\":\"AQI=\"} bytes. Among matches the oldest wins.",
            "%nExample:%n  quorate up --service tuples%n  quorate tuple out '[\"job\", 1]'%n"
                    + "  quorate tuple in '[\"job\", null]'"
        })
public final class TupleCommand {
    @Option(
            names = "--space",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            defaultValue = TupleSpace.DEFAULT,
            description = "The space. Default: the one named default, which always exists.")
    String space = TupleSpace.DEFAULT;

    /** A command about one space. */
    abstract static class InSpace implements CommandAction {
        @ParentCommand
        TupleCommand parent = new TupleCommand();

        TupleSpace space(Invocation invocation) {
            return new TupleSpace(invocation.client(), parent.space);
        }
    }

    /** A command with a pattern. */
    abstract static class Matching extends InSpace {
        @Parameters(index = "0", paramLabel = "PATTERN", description = "A JSON array, with null for any field.")
        String pattern = "";

        @Override
        public void run(Invocation invocation) throws IOException, InterruptedException {
            run(TupleJson.pattern(pattern), invocation);
        }

        abstract void run(Pattern wanted, Invocation invocation) throws IOException, InterruptedException;

        static void print(Optional<Tuple> found, Invocation invocation) throws IOException {
            Tuple tuple = found.orElseThrow(Matching::noMatch);
            invocation.result(JsonObject.ok().with("value", TupleJson.values(tuple)), TupleJson.line(tuple));
        }

        /**
         * Streams the tuples. It fetches the first before it prints anything, so that most failures leave no partial
         * output.
         */
        static void print(Stream<Tuple> found, Invocation invocation) throws IOException {
            Iterator<Tuple> tuples = found.iterator();
            if (!tuples.hasNext()) {
                throw noMatch();
            }
            if (invocation.options().json) {
                Iterator<List<Object>> rest = StreamSupport.stream(
                                Spliterators.spliteratorUnknownSize(tuples, Spliterator.ORDERED), false)
                        .map(TupleJson::values)
                        .iterator();
                Iterable<List<Object>> values = () -> rest;
                invocation.out().json(new JsonObject().with("value", values).with("ok", true));
                return;
            }
            while (tuples.hasNext()) {
                invocation.out().line(TupleJson.line(tuples.next()));
            }
        }

        static CommandFailure noMatch() {
            return new CommandFailure(CommandFailure.Kind.NOT_FOUND, "No tuple matches.");
        }
    }

    /** A command that waits for a match. */
    abstract static class Waiting extends Matching {
        @Option(
                names = "--wait",
                paramLabel = "TIME",
                description = "How long to wait for a match. Default: --timeout.")
        @Nullable
        Duration patience;

        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException, InterruptedException {
            // Ctrl-C must cancel the wait in the cluster. A later tuple would otherwise be given to a process that has
            // gone.
            try (InterruptOnShutdown interruption = new InterruptOnShutdown()) {
                await(wanted, patience == null ? invocation.options().timeout : patience, invocation);
                invocation.out().flush();
            } catch (InterruptedException e) {
                throw new CommandFailure(CommandFailure.Kind.NOT_FOUND, "The wait was cancelled, and took nothing.", e);
            }
        }

        abstract void await(Pattern wanted, Duration timeout, Invocation invocation)
                throws IOException, InterruptedException;
    }

    private static Duration positive(Duration ttl) {
        if (ttl.isZero()) {
            throw CommandFailure.invalid("--ttl must be at least 1ms. Leave it out for a tuple that stays.");
        }
        return ttl;
    }

    /** The options that say how long a new tuple lives, and who may read and take it. */
    static final class TermsOptions {
        @Option(names = "--ttl", paramLabel = "TIME", description = "The tuple ends after this time, such as 5s.")
        @Nullable
        Duration ttl;

        @Option(names = "--session", description = "The tuple ends with this command, or with the shell that runs it.")
        boolean session;

        @Option(names = "--readers", paramLabel = "NAME", split = ",", description = "Only they may read and take it.")
        String @Nullable [] readers;

        @Option(names = "--takers", paramLabel = "NAME", split = ",", description = "Only they may take it.")
        String @Nullable [] takers;

        Terms terms(Invocation invocation) {
            if (session && !invocation.isShell()) {
                invocation.note("With --session the tuple ends as this command does. Use it in `quorate shell`.");
            }
            Terms terms = ttl == null ? Terms.PLAIN : Terms.PLAIN.ttl(positive(ttl));
            terms = session ? terms.endingWithSession() : terms;
            terms = readers == null ? terms : terms.readers(readers);
            return takers == null ? terms : terms.takers(takers);
        }
    }

    @Command(
            name = "out",
            description = "Insert tuples, all or none.",
            footer = "%nExample:%n  quorate tuple out '[\"job\", 1]' '[\"job\", 2]' --ttl 5m")
    static final class Out extends InSpace {
        @Parameters(arity = "1..*", paramLabel = "TUPLE", description = "A JSON array.")
        String[] tuples = {};

        @Mixin
        final TermsOptions terms = new TermsOptions();

        @Override
        public void run(Invocation invocation) throws IOException {
            List<Tuple> parsed = new ArrayList<>();
            for (String tuple : tuples) {
                try {
                    parsed.add(TupleJson.tuple(tuple));
                } catch (CommandFailure e) {
                    throw tuples.length == 1 ? e : e.prefixedWith("Argument " + (parsed.size() + 1) + " is wrong.");
                }
            }
            space(invocation).outAll(parsed, terms.terms(invocation));
            invocation.result(JsonObject.ok(), "");
        }
    }

    @Command(
            name = "rdp",
            description = "Print the oldest match. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple rdp '[\"job\", null]'")
    static final class Rdp extends Matching {
        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            print(space(invocation).rdp(wanted), invocation);
        }
    }

    @Command(
            name = "inp",
            description = "Take the oldest match and print it. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple inp '[\"job\", null]'")
    static final class Inp extends Matching {
        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            print(space(invocation).inp(wanted), invocation);
        }
    }

    @Command(
            name = "rd",
            description = "Wait for a match and print it. Exits with 1 if none comes in time.",
            footer = "%nExample:%n  quorate tuple rd '[\"ready\", null]' --count 3 --wait 1h")
    static final class Rd extends Waiting {
        @Option(names = "--count", paramLabel = "N", description = "Wait until this many match, and print them.")
        @Nullable
        Integer count;

        @Override
        void await(Pattern wanted, Duration timeout, Invocation invocation) throws IOException, InterruptedException {
            if (count == null) {
                print(space(invocation).rd(wanted, timeout), invocation);
            } else if (count < 1) {
                throw CommandFailure.invalid("--count must be at least 1.");
            } else {
                print(space(invocation).rd(wanted, count, timeout).stream(), invocation);
            }
        }
    }

    @Command(
            name = "in",
            description = "Wait for a match, take it and print it. Exits with 1 if none comes in time.",
            footer = "%nExample:%n  quorate tuple in '[\"job\", null]' --wait 1h")
    static final class In extends Waiting {
        @Override
        void await(Pattern wanted, Duration timeout, Invocation invocation) throws IOException, InterruptedException {
            print(space(invocation).in(wanted, timeout), invocation);
        }
    }

    /** A command with a pattern and a new tuple. */
    abstract static class Swapping extends Matching {
        @Parameters(index = "1", paramLabel = "TUPLE", description = "The tuple to insert.")
        String tuple = "";

        @Mixin
        final TermsOptions terms = new TermsOptions();
    }

    @Command(
            name = "cas",
            description = "Insert a tuple only if nothing matches. Exits with 1 if something does.",
            footer = "%nExample:%n  quorate tuple cas '[\"owner\", null]' '[\"owner\", \"ada\"]' --ttl 30s")
    static final class Cas extends Swapping {
        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            Tuple inserted = TupleJson.tuple(tuple);
            if (!space(invocation).cas(wanted, inserted, terms.terms(invocation))) {
                throw new CommandFailure(
                        CommandFailure.Kind.CONDITION_FALSE, "A tuple matches, so nothing was inserted.");
            }
            invocation.result(JsonObject.ok(), "");
        }
    }

    @Command(
            name = "replace",
            description = "Take the oldest match, print it and insert a tuple. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple replace '[\"state\", \"idle\"]' '[\"state\", \"busy\"]'")
    static final class Replace extends Swapping {
        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            Tuple inserted = TupleJson.tuple(tuple);
            print(space(invocation).replace(wanted, inserted, terms.terms(invocation)), invocation);
        }
    }

    @Command(
            name = "rdall",
            description = "Print the matches, oldest first, a page at a time. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple rdall '[\"job\", null]' --limit 20")
    static final class RdAll extends Matching {
        @Option(names = "--limit", paramLabel = "N", description = "At most this many.")
        long limit = Long.MAX_VALUE;

        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            if (limit < 1) {
                throw CommandFailure.invalid("--limit must be at least 1.");
            }
            Iterable<Tuple> matches = space(invocation).scan(wanted);
            print(StreamSupport.stream(matches.spliterator(), false).limit(limit), invocation);
        }
    }

    @Command(
            name = "inall",
            description = "Take the oldest matches in one step and print them. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple inall '[\"job\", null]' --limit 20")
    static final class InAll extends Matching {
        @Option(names = "--limit", paramLabel = "N", description = "At most this many. Default and most: 10000.")
        int limit = 10_000;

        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            print(space(invocation).inAll(wanted, limit).stream(), invocation);
        }
    }

    @Command(
            name = "count",
            description = "Print how many tuples match.",
            footer = "%nExample:%n  quorate tuple count '[\"job\", null]'")
    static final class Count extends Matching {
        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            invocation.result(space(invocation).count(wanted));
        }
    }

    @Command(
            name = "renew",
            description = "Give the oldest match a new time to live. Exits with 1 if there is none.",
            footer = "%nExample:%n  quorate tuple renew '[\"owner\", \"ada\"]' --ttl 30s")
    static final class Renew extends Matching {
        @Option(names = "--ttl", required = true, paramLabel = "TIME", description = "From now, such as 5s.")
        Duration ttl = Duration.ZERO;

        @Override
        void run(Pattern wanted, Invocation invocation) throws IOException {
            if (!space(invocation).renew(wanted, positive(ttl))) {
                throw noMatch();
            }
            invocation.result(JsonObject.ok(), "");
        }
    }
}
