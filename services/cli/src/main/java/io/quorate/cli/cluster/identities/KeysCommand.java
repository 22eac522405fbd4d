package io.quorate.cli.cluster.identities;

import io.quorate.Replica;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "keys",
        description = {
            "Make a replica's private keys on its own host, unless FILE has them, and print the public ones.",
            "Give those to `init` or `member add` with --public-keys."
        },
        footer = "%nExample:%n  quorate keys replica-4/keys.pem > 4.pub")
public final class KeysCommand implements CommandAction {
    @Parameters(paramLabel = "FILE", description = "The replica's keys.file: keys.pem in its directory, by default.")
    Path file = Path.of("");

    @Option(names = "--password-file", paramLabel = "FILE", description = "FILE is a key store, with this password.")
    @Nullable
    Path passwordFile;

    @Override
    public void run(Invocation invocation) throws IOException {
        if (Files.isDirectory(file)) {
            throw CommandFailure.invalid(
                    file + " is a directory. Name a file, such as " + file.resolve("keys.pem") + ".");
        }
        Replica.Builder builder =
                Replica.builder().set("keys.file", file.toAbsolutePath().toString());
        if (passwordFile != null) {
            builder.set("keys.password-file", passwordFile.toAbsolutePath().toString());
        }
        boolean isNew = Files.notExists(file);
        String keys = builder.publicKeys();
        if (isNew) {
            invocation.note("Made " + file + ", which is to stay on this host.");
        }
        invocation.result(JsonObject.ok().with("value", keys), keys.strip());
    }
}
