package io.quorate.sql.backends;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.quorate.ConfigurationException;
import io.quorate.LocalFailureException;
import io.quorate.sql.SqlService;
import io.quorate.sql.differential.EngineCopies;
import io.quorate.testkit.postgres.PostgresServer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the service asks of a database before it touches it. */
class DatabaseRequirementsTest {
    @ParameterizedTest
    @CsvSource({
        "jdbc:mysql://127.0.0.1/db, 'mysql'",
        "jdbc:sqlite:file.db, 'sqlite'",
        "jdbc:h2:tcp://127.0.0.1/db, 'h2'",
        "jdbc:h2:mem:db;MODE=Oracle, no options",
        "postgres://127.0.0.1/db, no JDBC URL",
        "jdbc:postgresql://127.0.0.1/db?Password=secret, holds a password"
    })
    void anyOtherUrlIsRefusedByName(String url, String reason) {
        assertThatThrownBy(() -> SqlService.portable(url, "", ""))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(reason)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2", "hsqldb"})
    void anEmbeddedDatabaseInFilesIsTakenOnceAndEmptiedOfOurTablesAlone(String engine, @TempDir Path folder)
            throws Exception {
        String url = "jdbc:" + engine + ":file:" + folder.resolve("db");
        assertIsTakenWithCare(
                () -> SqlService.portable(url, "", ""),
                () -> DriverManager.getConnection(url + (engine.equals("h2") ? "" : ";shutdown=true"), "SA", ""));
    }

    @Test
    @Tag("acceptance")
    void soIsPostgresqlAndASuperuserGivesUpItsPowers() throws Exception {
        try (PostgresServer server = EngineCopies.startPostgres()) {
            assumeTrue(server != null, "PostgreSQL is not installed");
            String password = Files.readString(server.passwordFile());
            assertThatThrownBy(() -> SqlService.portable(server.url(), server.user(), "wrong"))
                    .isInstanceOf(ConfigurationException.class)
                    .hasMessageContaining("password");

            assertIsTakenWithCare(() -> SqlService.portable(server.url(), "postgres", password), server::connect);

            try (Connection connection = server.connect();
                    ResultSet owners = connection
                            .createStatement()
                            .executeQuery("SELECT tableowner FROM pg_tables WHERE tablename = 'OURS'")) {
                assertThat(owners.next() ? owners.getString(1) : null).isEqualTo("pg_database_owner");
            }
        }
    }

    @Test
    void aDumpOfOneDialectIsNotRestoredInTheOther() throws IOException {
        SqlService plain = new SqlService();
        SqlService portable = SqlService.portable();
        try {
            ByteArrayOutputStream dump = new ByteArrayOutputStream();
            plain.snapshot(dump);
            assertThatThrownBy(() -> portable.restore(new ByteArrayInputStream(dump.toByteArray())))
                    .hasMessageContaining("dialect 'h2'");
        } finally {
            plain.close();
            portable.close();
        }
    }

    private static void assertIsTakenWithCare(Supplier<SqlService> service, Callable<Connection> direct)
            throws Exception {
        for (int life = 0; life < 2; life++) {
            try (ServiceCopy copy = new ServiceCopy("", service)) {
                assertThat(copy.attempt("CREATE TABLE ours (n INT)", List.of(), false))
                        .isEqualTo("#0");
                assertThatThrownBy(service::get)
                        .isInstanceOf(LocalFailureException.class)
                        .hasMessageContaining("Another replica");
            }
        }
        try (Connection connection = direct.call()) {
            connection.createStatement().execute("CREATE TABLE \"QUORATE\".\"THEIRS\" (n INT)");
        }
        assertThatThrownBy(service::get)
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("THEIRS");
        try (Connection connection = direct.call()) {
            assertThat(connection.createStatement().execute("SELECT * FROM \"QUORATE\".\"THEIRS\""))
                    .isTrue();
        }
    }
}
