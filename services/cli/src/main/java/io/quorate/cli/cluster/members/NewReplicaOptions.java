package io.quorate.cli.cluster.members;

import io.quorate.Replica;
import io.quorate.cli.cluster.ServiceResolver;
import io.quorate.cli.cluster.SqlServiceSettings;
import io.quorate.fleet.local.ReplicaDirectories;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a new replica other settings than the existing replicas have. */
public final class NewReplicaOptions {
    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting, over those of the other replicas.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--classpath", paramLabel = "PATH", description = "The service's jars, such as a new version's.")
    public @Nullable String classPath;

    /**
     * Returns the new replica's settings, checked. Call it before the view is changed, so that a mistake does not add a
     * replica that cannot start.
     */
    Replica.Builder describe(ReplicaDirectories directories, int id) throws IOException {
        Replica.Builder newcomer = directories.describe(id, chosen());
        if (newcomer.get(ServiceResolver.SERVICE).orElse("").equalsIgnoreCase("sql")) {
            var unused = SqlServiceSettings.service(
                    key -> newcomer.get(key).orElse(""), directories.of(id).directory());
        }
        return newcomer;
    }

    Map<String, String> chosen() throws IOException {
        Map<String, String> chosen = new LinkedHashMap<>(settings);
        if (classPath != null) {
            chosen.put(ServiceResolver.CLASSPATH, ServiceResolver.absolute(classPath));
        }
        return chosen;
    }
}
