package io.quorate.sql.backends;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.sql.SqlService;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import java.util.function.Supplier;

/** A dialect, and an engine that runs it. */
enum Backend {
    H2_DIALECT,
    PORTABLE_ON_H2,
    PORTABLE_ON_HSQLDB,
    PORTABLE_ON_POSTGRESQL;

    /** Skips the test if it needs PostgreSQL and the server is null. */
    Supplier<SqlService> services(PostgresServer postgres) throws IOException {
        if (this == PORTABLE_ON_POSTGRESQL) {
            assumeTrue(postgres != null, "PostgreSQL is not installed");
            String password = Files.readString(postgres.passwordFile());
            return () -> SqlService.portable(postgres.url(), postgres.user(), password);
        }
        if (this == PORTABLE_ON_HSQLDB) {
            return () -> SqlService.portable("jdbc:hsqldb:mem:" + UUID.randomUUID(), "", "");
        }
        return this == H2_DIALECT ? SqlService::new : SqlService::portable;
    }
}
