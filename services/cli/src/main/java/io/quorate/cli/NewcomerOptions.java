package io.quorate.cli;

import io.quorate.Replica;
import io.quorate.fleet.local.Homes;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that give a new replica other settings than the existing replicas have. */
final class NewcomerOptions {
    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting, over those of the other replicas.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--classpath", paramLabel = "PATH", description = "The service's jars, such as a new version's.")
    @Nullable
    String classPath;

    /**
     * Returns the new replica's settings, checked. Call it before the view is changed, so that a mistake does not add a
     * replica that cannot start.
     */
    Replica.Builder describe(Homes homes, int id) throws IOException {
        Replica.Builder newcomer = homes.describe(id, chosen());
        if (newcomer.get(Services.SERVICE).orElse("").equalsIgnoreCase("sql")) {
            var unused = SqlSettings.service(
                    key -> newcomer.get(key).orElse(""), homes.of(id).directory());
        }
        return newcomer;
    }

    Map<String, String> chosen() throws IOException {
        Map<String, String> chosen = new LinkedHashMap<>(settings);
        if (classPath != null) {
            chosen.put(Services.CLASSPATH, Services.absolute(classPath));
        }
        return chosen;
    }
}
