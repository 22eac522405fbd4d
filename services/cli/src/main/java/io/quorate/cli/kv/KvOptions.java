package io.quorate.cli.kv;

import io.quorate.cli.invocation.Invocation;
import io.quorate.kv.Condition;
import io.quorate.kv.KeyValueClient;
import io.quorate.kv.Range;
import io.quorate.kv.Snapshot;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Options that several of the store's commands share. */
final class KvOptions {
    private KvOptions() {}

    static final class IdempotencyKey {
        @Option(
                names = "--idempotency-key",
                paramLabel = "TEXT",
                description = "Run at most once under this key. Repeating the command gives the first result.")
        @Nullable
        String key;

        KeyValueClient store(Invocation invocation) {
            return key == null ? invocation.store() : invocation.store().once(key);
        }
    }

    static final class Bounds {
        @Option(names = "--from", paramLabel = "KEY", description = "Only this key and those above it.")
        @Nullable
        String from;

        @Option(names = "--before", paramLabel = "KEY", description = "Only keys below this one.")
        @Nullable
        String before;

        boolean areGiven() {
            return from != null || before != null;
        }

        Range within(String prefix) {
            Range range = Range.prefix(prefix).from(from == null ? "" : from);
            return before == null ? range : range.before(before);
        }
    }

    static final class PastRevision {
        @Option(names = "--at", paramLabel = "WHEN", description = "As of " + RevisionArgument.FORMS + ".")
        @Nullable
        String when;

        /** Opens a snapshot of the revision that {@code --at} names, or returns null if that option was not given. */
        @Nullable
        Snapshot past(KeyValueClient store) {
            return when == null ? null : store.snapshot(RevisionArgument.revision(when, store::revisionAt));
        }
    }

    static final class Conditions {
        @Option(
                names = "--if-value",
                paramLabel = "VALUE",
                description = "Only if the key has this value; else exit with 1.")
        @Nullable
        String value;

        @Option(
                names = "--if-revision",
                paramLabel = "N",
                description = "Only if the key was last written at this revision.")
        @Nullable
        Long revision;

        List<Condition> on(String key) {
            List<Condition> conditions = new ArrayList<>();
            if (value != null) {
                conditions.add(Condition.valueIs(key, value));
            }
            if (revision != null) {
                conditions.add(Condition.revisionIs(key, revision));
            }
            return conditions;
        }
    }
}
