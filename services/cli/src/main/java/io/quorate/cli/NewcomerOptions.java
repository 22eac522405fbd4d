package io.quorate.cli;

import io.quorate.Replica;
import io.quorate.fleet.local.Homes;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings in which a new replica differs from the others. */
final class NewcomerOptions {
    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "A setting, over those of the other replicas.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(names = "--classpath", paramLabel = "PATH", description = "The service's jars, such as a new version's.")
    @Nullable
    String classPath;

    /** Refuses now what would keep the newcomer from starting after the view has changed. */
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
