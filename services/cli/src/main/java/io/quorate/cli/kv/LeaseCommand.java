package io.quorate.cli.kv;

import io.quorate.Administrator;
import io.quorate.SessionExpiredException;
import io.quorate.UnavailableException;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.ArgumentConverters;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import io.quorate.kv.KeyValueAdministrator;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "lease",
        description = "Grant, renew and revoke leases. A key that is put with --lease is deleted when that lease ends.",
        subcommands = {
            LeaseCommand.Grant.class,
            LeaseCommand.Renew.class,
            LeaseCommand.Revoke.class,
            LeaseCommand.RevokeAll.class
        },
        footer = "%nExample:%n  id=$(quorate kv lease grant 30s)%n  quorate kv put worker/a up --lease $id")
final class LeaseCommand {
    @Command(
            name = "grant",
            description = "Print the id of a new lease.",
            footer = "%nExample:%n  quorate kv lease grant 30s")
    static final class Grant implements CommandAction {
        @Parameters(
                paramLabel = "TIME",
                converter = ArgumentConverters.LongDuration.class,
                description = "Its time to live.")
        Duration timeToLive = Duration.ZERO;

        @Mixin
        final KvOptions.IdempotencyKey once = new KvOptions.IdempotencyKey();

        @Override
        public void run(Invocation invocation) throws IOException {
            invocation.result(once.store(invocation).grantLease(timeToLive));
        }
    }

    @Command(
            name = "revoke-all",
            description =
                    "End all of an identity's leases, delete their keys, and print their number. It needs admin/.",
            footer = "%nExample:%n  quorate kv lease revoke-all intern")
    static final class RevokeAll implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "The identity.")
        String identity = "";

        @Override
        public void run(Invocation invocation) throws IOException {
            try (Administrator administrator = invocation.administerStore()) {
                invocation.result(new KeyValueAdministrator(administrator).revokeLeases(identity));
            }
        }
    }

    abstract static class OfLease implements CommandAction {
        @Parameters(paramLabel = "ID", description = "The lease.")
        long id;

        void requireAlive(boolean alive) {
            if (!alive) {
                throw new CommandFailure(
                        CommandFailure.Kind.NOT_FOUND, "Lease " + id + " has ended, or was never granted.");
            }
        }
    }

    @Command(
            name = "renew",
            description = "Start a lease's time to live afresh. Exits with 1 if it has ended.",
            footer = "%nExample:%n  quorate kv lease renew 7 --every 10s")
    static final class Renew extends OfLease {
        @Option(
                names = "--every",
                paramLabel = "TIME",
                description = "Go on renewing, until the lease or this command ends.")
        @Nullable
        Duration every;

        @Override
        public void run(Invocation invocation) throws IOException, InterruptedException {
            if (every != null && (every.isZero() || invocation.isShell())) {
                throw CommandFailure.invalid("--every needs a time above zero, and cannot be used in the shell.");
            }
            requireAlive(invocation.store().renewLease(id));
            while (every != null) {
                Thread.sleep(every.toMillis());
                try {
                    requireAlive(invocation.store().renewLease(id));
                } catch (UnavailableException | SessionExpiredException e) {
                    invocation.note("A renewal was not confirmed. " + e.getMessage());
                }
            }
            invocation.result(JsonObject.ok(), "");
        }
    }

    @Command(
            name = "revoke",
            description = "End a lease and delete its keys. Exits with 1 if it had ended.",
            footer = "%nExample:%n  quorate kv lease revoke 7")
    static final class Revoke extends OfLease {
        @Override
        public void run(Invocation invocation) throws IOException {
            requireAlive(invocation.store().revokeLease(id));
            invocation.result(JsonObject.ok(), "");
        }
    }
}
