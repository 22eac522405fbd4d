package io.quorate.cli.kv;

import io.quorate.Administrator;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.JsonObject;
import io.quorate.kv.KeyValueAdministrator;
import io.quorate.kv.StoreStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * {@code kv status} and {@code kv configure}, which show the store's size and show or change its quotas and retention.
 */
final class StoreSettingsCommands {
    private StoreSettingsCommands() {}

    private static void print(Invocation invocation, StoreStatus status) throws IOException {
        invocation.result(
                JsonObject.ok()
                        .with("revision", status.revision())
                        .with("oldestRevision", status.oldestRevision())
                        .with("keys", status.keys())
                        .with("bytes", status.bytes())
                        .with("quota", status.quota())
                        .with("historyBytes", status.historyBytes())
                        .with("historyQuota", status.historyQuota())
                        .with("recentBytes", status.recentBytes())
                        .with("retentionMillis", status.retention().toMillis())
                        .with("idempotencyMillis", status.idempotencyPeriod().toMillis())
                        .with("access", KvAccessCommand.json(new JsonObject(), status.access())),
                String.join(
                        "\n",
                        "revision            " + status.revision(),
                        "oldest revision     " + status.oldestRevision(),
                        "keys                " + status.keys(),
                        "size                " + ArgumentConverters.ByteSize.format(status.bytes()) + " of "
                                + ArgumentConverters.ByteSize.format(status.quota()),
                        "history             " + ArgumentConverters.ByteSize.format(status.historyBytes()) + " of "
                                + ArgumentConverters.ByteSize.format(status.historyQuota()),
                        "recent changes      " + ArgumentConverters.ByteSize.format(status.recentBytes()),
                        "retention           " + (status.retention().isZero() ? "off" : format(status.retention())),
                        "idempotency period  " + format(status.idempotencyPeriod())));
    }

    private static String format(Duration period) {
        return period.equals(Duration.ofDays(period.toDays()))
                ? period.toDays() + "d"
                : period.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }

    @Command(
            name = "status",
            description = "Print the store's revision, size and settings.",
            footer = "%nExample:%n  quorate kv status")
    static final class Status implements CommandAction {
        @Override
        public void run(Invocation invocation) throws IOException {
            print(invocation, invocation.store().status());
        }
    }

    @Command(
            name = "configure",
            description = "Change the store's settings, and print them. It needs admin/.",
            footer = "%nExample:%n  quorate kv configure --retention 7d --history-quota 1GiB")
    static final class Configure implements CommandAction {
        @Option(
                names = "--quota",
                paramLabel = "SIZE",
                converter = ArgumentConverters.ByteSize.class,
                description = "The most that keys and values may take.")
        @Nullable
        Long quota;

        @Option(
                names = "--retention",
                paramLabel = "TIME",
                converter = ArgumentConverters.LongDuration.class,
                description = "How long overwritten and deleted values are kept; 0 is off.")
        @Nullable
        Duration retention;

        @Option(
                names = "--history-quota",
                paramLabel = "SIZE",
                converter = ArgumentConverters.ByteSize.class,
                description = "The most that the history may take.")
        @Nullable
        Long historyQuota;

        @Option(
                names = "--recent",
                paramLabel = "SIZE",
                converter = ArgumentConverters.ByteSize.class,
                description = "How much history is kept for watchers in any case.")
        @Nullable
        Long recent;

        @Option(
                names = "--idempotency-period",
                paramLabel = "TIME",
                converter = ArgumentConverters.LongDuration.class,
                description = "How long idempotency keys are kept.")
        @Nullable
        Duration idempotencyPeriod;

        @Override
        public void run(Invocation invocation) throws IOException {
            try (Administrator administrator = invocation.administerStore()) {
                KeyValueAdministrator store = new KeyValueAdministrator(administrator);
                // These are separate requests, so their order matters. The idempotency period goes first, since only it
                // can still be refused. Then come the settings that keep history, before the quotas that may drop it.
                Optional.ofNullable(idempotencyPeriod).ifPresent(store::setIdempotencyPeriod);
                Optional.ofNullable(retention).ifPresent(store::setRetention);
                Optional.ofNullable(recent).ifPresent(store::setRecentBytes);
                Optional.ofNullable(historyQuota).ifPresent(store::setHistoryQuota);
                Optional.ofNullable(quota).ifPresent(store::setQuota);
                print(invocation, store.status());
            }
        }
    }
}
