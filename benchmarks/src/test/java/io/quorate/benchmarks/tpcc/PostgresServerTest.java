package io.quorate.benchmarks.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("acceptance")
class PostgresServerTest {
    @Test
    void keepsItsRowsOverACrashAndLeavesNothingBehind() throws Exception {
        assumeTrue(PostgresServer.isInstalled(), "PostgreSQL's server is not installed.");
        PostgresServer server = PostgresServer.start(Path.of(System.getProperty("java.io.tmpdir")));
        try (server) {
            assertThatThrownBy(() -> DriverManager.getConnection(server.url(), server.user(), "wrong"))
                    .hasMessageContaining("password authentication failed");
            try (Session session = new Session(server::connect)) {
                session.update("CREATE TABLE t AS SELECT 7 AS n");
            }
            server.crash();
            assertThatThrownBy(server::connect).isInstanceOf(SQLException.class);
            server.restart();
            try (Session session = new Session(server::connect)) {
                assertThat(session.one("SELECT n FROM t").integer(1)).isEqualTo(7);
            }
        }
        assertThatThrownBy(server::connect).isInstanceOf(SQLException.class);
        assertThat(server.passwordFile().getParent()).doesNotExist();
    }
}
