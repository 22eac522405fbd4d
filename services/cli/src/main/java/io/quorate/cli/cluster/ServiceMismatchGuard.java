package io.quorate.cli.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.Replica;
import io.quorate.Service;
import io.quorate.benchmarks.EchoService;
import io.quorate.cli.io.CommandFailure;
import io.quorate.kv.KeyValueStore;
import io.quorate.sql.SqlService;
import io.quorate.text.TextFile;
import io.quorate.tuples.service.TupleSpaceService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps a replica from starting with another service than the one that wrote its data. The wrong service would replay
 * the log into a meaningless state, and a checkpoint could then replace the log for good.
 *
 * <p>The file {@code service} beside the log records the class and version that wrote it. Another class is accepted
 * only as an upgrade: its version is higher, and neither class is a bundled service.
 */
final class ServiceMismatchGuard {
    private static final String SETTINGS = "quorate.properties";
    private static final List<String> BUNDLED = Stream.of(
                    KeyValueStore.class, TupleSpaceService.class, SqlService.class, EchoService.class)
            .map(Class::getName)
            .toList();

    private ServiceMismatchGuard() {}

    /** Returns a supplier of the service that the settings name. It checks each instance against the recorded class. */
    static Supplier<Service> services(Replica.Builder settings, Path home) throws IOException {
        Path log = home.resolve(settings.get("log.dir").orElse("data/log").replace('\\', '/'));
        Path record = log.resolve("service");
        if (settings.get(ServiceResolver.SERVICE).orElse("").isEmpty()) {
            requireSettings(home.resolve(SETTINGS), Files.isDirectory(log) && Files.notExists(record));
        }
        Supplier<Service> services =
                ServiceResolver.find(key -> settings.get(key).orElse(""), home);
        if (Files.notExists(record)) {
            return services;
        }
        List<String> lines =
                new String(Files.readAllBytes(record), UTF_8).lines().toList();
        String owner = value(lines, "class").orElse("");
        String version = value(lines, "version").orElse("");
        if (!lines.contains("format=1") || owner.isEmpty() || !version.matches("-?\\d{1,10}")) {
            throw CommandFailure.invalid(record + " is damaged, or has a format that this release does not know."
                    + " If the settings name the right service, delete that file.");
        }
        return () -> {
            Service service = services.get();
            String name = service.getClass().getName();
            // A new version of a user's service may have another class name.
            boolean upgrade =
                    !BUNDLED.contains(name) && !BUNDLED.contains(owner) && service.version() > Long.parseLong(version);
            if (!name.equals(owner) && !upgrade) {
                service.close();
                throw CommandFailure.invalid("The data in " + log + " belongs to the service " + owner + ", not to "
                        + name
                        + ". Correct `service` in " + home.resolve(SETTINGS) + ". If this is the same service under"
                        + " another name, delete " + record + ".");
            }
            return service;
        };
    }

    /**
     * Called when the settings name no service. It refuses the default service if the settings file is empty, which
     * suggests damage, or if there is a log but no record of which service wrote it.
     */
    private static void requireSettings(Path file, boolean ownerUnknown) {
        boolean missing = Files.notExists(file);
        boolean empty = !missing && TextFile.read(file).isBlank();
        if (empty || ownerUnknown) {
            throw CommandFailure.invalid(file + (missing ? " is missing" : empty ? " is empty" : " names no service")
                    + ", so this replica's service is unknown. Write service=NAME into that file, with kv, tuples, sql"
                    + " or a class for NAME, or set QUORATE_SERVICE.");
        }
    }

    private static Optional<String> value(List<String> lines, String key) {
        return lines.stream()
                .filter(line -> line.startsWith(key + "="))
                .map(line -> line.substring(key.length() + 1))
                .findFirst();
    }
}
