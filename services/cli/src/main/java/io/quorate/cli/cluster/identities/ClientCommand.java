package io.quorate.cli.cluster.identities;

import static java.util.Objects.requireNonNull;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.DeniedException;
import io.quorate.atomicfiles.AtomicDirectory;
import io.quorate.atomicfiles.SyncedFiles;
import io.quorate.cli.invocation.ClusterDirectory;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code quorate client}: issues and revokes the identities with which clients connect. */
@Command(
        name = "client",
        description = "Issue or withdraw client identities. Needs admin/ and a running cluster.",
        subcommands = {ClientCommand.Add.class, ClientCommand.Revoke.class},
        footer = "%nExample:%n  quorate client add billing --all%n  quorate kv get balance --as billing")
public final class ClientCommand {
    private static final String SETTINGS = "quorate.properties";

    private ClientCommand() {}

    @Command(
            name = "add",
            description = "Issue an identity into clients/NAME/. It may do only what is granted.",
            footer =
                    "%nExample:%n  quorate client add billing --write billing/ --read config/%n  quorate client add operator --all")
    static final class Add implements CommandAction {
        @Parameters(paramLabel = "NAME", description = "Up to 64 letters, digits, dots, underscores or hyphens.")
        String name = "";

        @Mixin
        ClientRightsOptions grant = new ClientRightsOptions();

        @Override
        public void run(Invocation invocation) throws IOException {
            ClusterDirectory cluster = invocation.options().clusterDirectory();
            Path directory = name.equals("client") ? cluster.client() : cluster.namedClient(name);
            AtomicReference<ClientRightsOptions.@Nullable Rights> rights = new AtomicReference<>();
            try (Administrator administrator = invocation.administer()) {
                if (!AtomicDirectory.isVacant(directory)
                        && Files.exists(directory.resolve("credentials.pem"))
                        && stillWorks(invocation, directory)) {
                    throw CommandFailure.invalid(directory + " holds an identity that still works. To replace it, run"
                            + " `quorate client revoke " + name + "` first.");
                }
                ClientRightsOptions.PreparedGrant prepared = grant.prepare(administrator, name);
                AtomicDirectory.Writer issue = place -> {
                    // Copy the settings before the credentials are written. Once those work, a second attempt is
                    // refused and could not complete the directory.
                    Path settings = cluster.client().resolve(SETTINGS);
                    if (Files.exists(settings) && Files.notExists(place.resolve(SETTINGS))) {
                        SyncedFiles.copy(settings, place.resolve(SETTINGS));
                    }
                    administrator.addClient(name, place);
                    // Grant the rights only after the new credentials are issued. Until then, an earlier holder of this
                    // name could have used them.
                    rights.set(prepared.give());
                };
                if (AtomicDirectory.isVacant(directory)) {
                    AtomicDirectory.create(directory, false, issue);
                } else {
                    issue.writeTo(directory);
                }
            }
            ClientRightsOptions.Rights given = requireNonNull(rights.get());
            invocation.result(
                    new JsonObject()
                            .with("name", name)
                            .with("directory", directory.toString())
                            .with("access", given.json()),
                    "Added " + name + ", in " + directory + ". " + given.sentence());
        }

        private static boolean stillWorks(Invocation invocation, Path directory) {
            try (Client client = invocation.connect(directory)) {
                var unused = client.status();
                return true;
            } catch (DeniedException e) {
                return false;
            }
        }
    }

    @Command(
            name = "revoke",
            description = "Withdraw an identity, and end its sessions. The one in client/ is named client.",
            footer = "%nExample:%n  quorate client revoke billing")
    static final class Revoke implements CommandAction {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Override
        public void run(Invocation invocation) throws IOException {
            boolean known;
            try (Administrator administrator = invocation.administer()) {
                known = administrator.revokeClient(name);
            }
            if (!known && !name.equals("client")) {
                throw new CommandFailure(
                        CommandFailure.Kind.NOT_FOUND,
                        "No identity " + name
                                + " was ever added; check the spelling. The name is barred all the same.");
            }
            invocation.result(new JsonObject().with("name", name).with("revoked", true), "Revoked " + name + ".");
        }
    }
}
