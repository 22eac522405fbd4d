package io.quorate.cli.cluster;

import io.quorate.Audit;
import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "audit",
        description = "Compare the replicas' whole states at one instance. Exits with 1 if they differ.",
        footer = "%nExample:%n  quorate audit --timeout 2m")
public final class AuditCommand implements CommandAction {
    @Override
    public void run(Invocation invocation) throws IOException {
        Audit audit = invocation.client().audit();
        List<JsonObject> rows = new ArrayList<>();
        StringBuilder text = new StringBuilder("At instance " + audit.instance() + ", the "
                + audit.digests().size() + " replicas that answered " + (audit.agree() ? "agree." : "disagree."));
        audit.digests().forEach((id, digest) -> {
            rows.add(new JsonObject().with("id", id).with("digest", digest));
            text.append("\nreplica ").append(id).append("  ").append(digest);
        });
        invocation.result(
                new JsonObject()
                        .with("instance", audit.instance())
                        .with("agree", audit.agree())
                        .with("replicas", rows),
                text.toString());
        if (!audit.agree()) {
            throw new CommandFailure(CommandFailure.Kind.DISAGREEMENT, "The replicas' states differ.");
        }
    }
}
