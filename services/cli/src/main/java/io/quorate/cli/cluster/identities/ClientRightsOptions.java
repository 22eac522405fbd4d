package io.quorate.cli.cluster.identities;

import static java.util.Objects.requireNonNull;

import io.quorate.Administrator;
import io.quorate.ClusterStatus;
import io.quorate.ReplicaStatus;
import io.quorate.Service;
import io.quorate.UnavailableException;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.cli.kv.KvAccessCommand;
import io.quorate.cli.sql.SqlAccessCommand;
import io.quorate.cli.tuples.SpaceAccessCommand;
import io.quorate.kv.Access;
import io.quorate.kv.KeyValueAdministrator;
import io.quorate.kv.KeyValueStore;
import io.quorate.sql.Right;
import io.quorate.sql.SqlAdministrator;
import io.quorate.sql.SqlService;
import io.quorate.tuples.SpaceAccess;
import io.quorate.tuples.Spaces;
import io.quorate.tuples.service.TupleSpaceService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options with which {@code client add} gives a new identity its rights. They mean key prefixes in the key-value
 * store, spaces in the tuple space, and the whole database in SQL, so this class first asks which service the cluster
 * runs.
 *
 * <p>Checking is separate from granting, so that wrong options are refused before an identity is issued.
 */
final class ClientRightsOptions {
    /** The value of an option that was given without one. No real argument can contain this character. */
    private static final String BARE = "\0";

    /** The bundled services that have access rights, each with the command that changes them. */
    enum Kind {
        KV(KeyValueStore.class, "kv access set"),
        TUPLES(TupleSpaceService.class, "tuple access set"),
        SQL(SqlService.class, "sql access");

        private final String serviceClass;
        private final String command;

        Kind(Class<? extends Service> service, String command) {
            this.serviceClass = service.getName();
            this.command = command;
        }
    }

    /**
     * A grant that has been checked. Giving it sets the rights, if any were named, and returns those that the identity
     * then has.
     */
    interface PreparedGrant {
        Rights give();
    }

    /** An identity's rights, as JSON and as a sentence. */
    record Rights(JsonObject json, String sentence) {}

    @Option(names = "--all", description = "Grant every right over the data.")
    boolean all;

    @Option(
            names = "--read",
            arity = "0..1",
            fallbackValue = BARE,
            paramLabel = "WHAT",
            description = "It may read the keys with this prefix, or this tuple space. For SQL, give no value.")
    List<String> readable = new ArrayList<>();

    @Option(
            names = "--write",
            arity = "0..1",
            fallbackValue = BARE,
            paramLabel = "WHAT",
            description = "Likewise, it may write.")
    List<String> writable = new ArrayList<>();

    @Option(names = "--schema", description = "For SQL: it may create, alter and drop.")
    boolean schema;

    @Option(
            names = "--service",
            paramLabel = "kv|tuples|sql",
            description = "The bundled service that a class of your own wraps.")
    @Nullable
    Kind wrapped;

    /** Checks the options against the cluster's service, and changes nothing yet. */
    PreparedGrant prepare(Administrator administrator, String name) {
        if (all && namesRights()) {
            throw CommandFailure.invalid("--all is every right; leave out --read, --write and --schema.");
        }
        Kind kind = wrapped == null ? serviceOf(administrator.status()).orElse(null) : wrapped;
        if (kind == null) {
            if (namesRights()) {
                throw CommandFailure.invalid(
                        "This cluster runs a service of its own, which decides by itself what each name may do.");
            }
            return () -> new Rights(new JsonObject(), "The service decides by itself what it may do.");
        }
        requireWordsOf(kind);
        return switch (kind) {
            case KV -> inStore(new KeyValueAdministrator(administrator), name);
            case TUPLES -> inSpaces(new Spaces(administrator), name);
            case SQL -> inDatabase(new SqlAdministrator(administrator), name);
        };
    }

    /**
     * Returns the bundled service that the cluster runs, or empty for any other. More than f replicas must name the
     * same one. A single liar could otherwise make us send commands to a service that would read them as something
     * else.
     */
    private static Optional<Kind> serviceOf(ClusterStatus status) {
        String name = status.replicas().stream()
                .filter(row -> row.hasVote() && !row.service().isEmpty())
                .collect(Collectors.groupingBy(ReplicaStatus::service, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(said -> said.getValue() > status.f())
                .map(Map.Entry::getKey)
                .findAny()
                .orElseThrow(
                        () -> new UnavailableException("Too few replicas agree on which service they run.", false));
        return Stream.of(Kind.values())
                .filter(kind -> kind.serviceClass.equals(name))
                .findAny();
    }

    private boolean namesRights() {
        return !readable.isEmpty() || !writable.isEmpty() || schema;
    }

    private boolean isGiven() {
        return all || namesRights();
    }

    private void requireWordsOf(Kind kind) {
        List<String> values =
                Stream.concat(readable.stream(), writable.stream()).toList();
        if (kind == Kind.SQL && !values.stream().allMatch(BARE::equals)) {
            throw CommandFailure.invalid(
                    "Rights in SQL cover the whole database, so --read and --write take no value.");
        }
        if (kind != Kind.SQL && (schema || values.contains(BARE))) {
            throw CommandFailure.invalid("This cluster's rights are --read and --write, each with "
                    + (kind == Kind.KV ? "a prefix of keys; '' is all." : "a space; '*' is all."));
        }
    }

    private PreparedGrant inStore(KeyValueAdministrator store, String name) {
        Access wanted = KvAccessCommand.access(readable, all ? List.of("") : writable);
        return () -> {
            if (isGiven()) {
                store.setAccess(name, wanted);
            }
            Access access = ownOrOthers(store.access(), name);
            return rights(Kind.KV, name, KvAccessCommand.json(new JsonObject(), access), KvAccessCommand.words(access));
        };
    }

    private PreparedGrant inSpaces(Spaces spaces, String name) {
        SpaceAccess wanted = SpaceAccessCommand.access(readable, all ? List.of(SpaceAccess.EVERY_SPACE) : writable);
        return () -> {
            if (isGiven()) {
                spaces.setAccess(name, wanted);
            }
            SpaceAccess access = ownOrOthers(spaces.access(), name);
            return rights(
                    Kind.TUPLES,
                    name,
                    SpaceAccessCommand.json(new JsonObject(), access),
                    SpaceAccessCommand.words(access));
        };
    }

    private PreparedGrant inDatabase(SqlAdministrator database, String name) {
        Set<Right> wanted =
                SqlAccessCommand.rights(all || !readable.isEmpty(), all || !writable.isEmpty(), all || schema);
        return () -> {
            if (isGiven()) {
                database.setRights(name, wanted);
            }
            List<String> words = SqlAccessCommand.words(ownOrOthers(database.rights(), name));
            return rights(Kind.SQL, name, new JsonObject().with("rights", words), words);
        };
    }

    private static <T> T ownOrOthers(Map<String, T> everyones, String name) {
        return requireNonNull(everyones.getOrDefault(name, everyones.get(Access.OTHERS)));
    }

    private Rights rights(Kind kind, String name, JsonObject json, List<String> words) {
        String change = "`quorate " + kind.command + " " + name + "`";
        if (words.isEmpty()) {
            return new Rights(json, "It may do nothing until " + change + " grants it rights.");
        }
        if (all) {
            return new Rights(json, "It has every right over the data.");
        }
        return new Rights(
                json,
                isGiven()
                        ? "Its rights are: " + String.join(", ", words) + "."
                        : "It has the rights that its name had already: " + String.join(", ", words) + ". " + change
                                + " changes them.");
    }
}
