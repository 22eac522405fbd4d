package io.quorate.cli.cluster.identities;

import io.quorate.Administrator;
import io.quorate.Client;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "renew",
        description = {
            "Renew the certificates of clients and replicas, for the same keys. Needs admin/, but no running replica.",
            "Each takes effect at its holder's next start."
        },
        footer = "%nExample:%n  quorate renew cluster/client cluster/replica-* --lifetime 365d")
public final class RenewCommand implements CommandAction {
    @Parameters(paramLabel = "DIR", arity = "1..*", description = "A directory with a credentials.pem.")
    List<Path> directories = new ArrayList<>();

    @Option(
            names = "--lifetime",
            paramLabel = "TIME",
            description = "From now. Default: certificate.lifetime, or 3650d.")
    @Nullable
    String lifetime;

    @Override
    public void run(Invocation invocation) throws IOException {
        Client.Builder builder = Client.builder()
                .directory(invocation.options().clusterDirectory().admin());
        if (lifetime != null) {
            builder.set("certificate.lifetime", lifetime);
        }
        List<JsonObject> rows = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        try (Administrator administrator = builder.administer()) {
            for (Path directory : directories) {
                Instant end = renew(administrator, directory, lines.size());
                rows.add(
                        new JsonObject().with("directory", directory.toString()).with("expires", end.toString()));
                lines.add("Renewed " + directory + " until " + end + ".");
            }
        }
        invocation.result(JsonObject.ok().with("value", rows), String.join("\n", lines));
    }

    private static Instant renew(Administrator administrator, Path directory, int done) {
        try {
            return administrator.renew(directory);
        } catch (IllegalArgumentException e) {
            throw CommandFailure.of(e)
                    .prefixedWith(directory + " is not renewed" + (done == 0 ? "." : "; those before it are."));
        }
    }
}
