package io.quorate.sql.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.sql.SqlService;
import io.quorate.sql.backends.ServiceCopy;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One copy on each engine. Without PostgreSQL installed, it says so and has the other two. */
public final class EngineCopies implements AutoCloseable {
    public final List<ServiceCopy> copies = new ArrayList<>();

    public EngineCopies(PostgresServer postgres) throws SQLException, IOException {
        copies.add(new ServiceCopy("H2", SqlService::portable));
        String url = "jdbc:hsqldb:mem:" + UUID.randomUUID();
        copies.add(new ServiceCopy("HSQLDB", () -> SqlService.portable(url, "", "")));
        if (postgres != null) {
            String password = Files.readString(postgres.passwordFile());
            copies.add(new ServiceCopy(
                    "PostgreSQL", () -> SqlService.portable(postgres.url(), postgres.user(), password)));
        }
    }

    /** Gives null if there is none. */
    public static PostgresServer startPostgres() throws IOException, InterruptedException {
        if (!PostgresServer.isInstalled()) {
            System.err.println("PostgreSQL is not installed, so its part of this test is skipped.");
            return null;
        }
        return PostgresServer.start(Path.of(System.getProperty("java.io.tmpdir")));
    }

    /** Each engine's outcome. */
    public Map<String, String> attempt(String sql, List<Object> parameters, boolean described) {
        Map<String, String> outcomes = new LinkedHashMap<>();
        copies.forEach(copy -> outcomes.put(copy.engine, copy.attempt(sql, parameters, described)));
        return outcomes;
    }

    public void assertSameDumps(String when) {
        byte[] first = copies.get(0).cluster.snapshot();
        for (ServiceCopy copy : copies) {
            assertThat(Arrays.equals(copy.cluster.snapshot(), first))
                    .as("the dump of %s %s", copy.engine, when)
                    .isTrue();
        }
        long counted = copies.get(0).cluster.service().memoryUsed();
        copies.get(0).cluster.restart();
        for (ServiceCopy copy : copies) {
            assertThat(copy.cluster.service().memoryUsed())
                    .as("the memory that %s counts %s", copy.engine, when)
                    .isEqualTo(counted);
        }
    }

    @Override
    public void close() throws SQLException {
        for (ServiceCopy copy : copies) {
            copy.close();
        }
    }
}
