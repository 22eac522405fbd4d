package io.quorate.testkit.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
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
            try (Connection connection = server.connect()) {
                connection.createStatement().execute("CREATE TABLE t AS SELECT 7 AS n");
            }
            server.crash();
            assertThatThrownBy(server::connect).isInstanceOf(SQLException.class);
            server.restart();
            try (Connection connection = server.connect()) {
                ResultSet rows = connection.createStatement().executeQuery("SELECT n FROM t");
                assertThat(rows.next()).isTrue();
                assertThat(rows.getInt(1)).isEqualTo(7);
            }
        }
        assertThatThrownBy(server::connect).isInstanceOf(SQLException.class);
        assertThat(server.passwordFile().getParent()).doesNotExist();
    }
}
