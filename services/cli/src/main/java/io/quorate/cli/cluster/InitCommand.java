package io.quorate.cli.cluster;

import io.quorate.cli.invocation.CommandAction;
import io.quorate.cli.invocation.Invocation;
import io.quorate.cli.io.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "init",
        description = "Make a cluster's directory, with fresh keys.",
        footer = "%nExample:%n  quorate init --hosts db1,db2,db3,db4 --set log.mode=sync")
public final class InitCommand implements CommandAction {
    @Mixin
    NewClusterOptions description = new NewClusterOptions();

    @Override
    public void run(Invocation invocation) throws IOException {
        Path directory = invocation.options().clusterDirectory().path();
        List<Integer> ids = description.create(directory);
        description.warning(ids.size()).ifPresent(invocation::note);
        invocation.result(
                JsonObject.ok()
                        .with("cluster", directory.toAbsolutePath().toString())
                        .with("replicas", ids),
                "Made " + directory + " with replicas " + ids + ".");
    }
}
