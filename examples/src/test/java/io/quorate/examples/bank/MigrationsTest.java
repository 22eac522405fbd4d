package io.quorate.examples.bank;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import liquibase.Liquibase;
import liquibase.Scope;
import liquibase.database.jvm.JdbcConnection;
import liquibase.resource.ClassLoaderResourceAccessor;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Telemetry is off: Flyway's by the environment that the build gives to tests, and Liquibase's here. */
class MigrationsTest {
    private BankTestCluster cluster;

    @TempDir
    Path scripts;

    @BeforeEach
    void start() throws SQLException {
        cluster = new BankTestCluster();
    }

    @AfterEach
    void stop() throws SQLException {
        cluster.close();
    }

    @Test
    void flywayBaselinesMigratesRepairsAndCleans() throws Exception {
        cluster.run("CREATE TABLE t (id INT PRIMARY KEY)");
        Files.writeString(
                scripts.resolve("V2__more.sql"),
                "ALTER TABLE t ADD note VARCHAR(9);\nINSERT INTO t VALUES (1, 'a;b');\nCREATE SEQUENCE s;");
        Files.writeString(scripts.resolve("R__view.sql"), "CREATE OR REPLACE VIEW v AS SELECT note FROM t;");
        FluentConfiguration flyway = flyway().dataSource(cluster.url, null, null)
                .baselineOnMigrate(true)
                .cleanDisabled(false);
        assertThat(flyway.load().migrate().migrationsExecuted).isEqualTo(2);
        assertThat(cluster.read("SELECT note FROM v")).containsExactly("a;b");

        Files.writeString(
                scripts.resolve("V3__data.sql"), "INSERT INTO t VALUES (2, 'c');\nINSERT INTO t VALUES (1, 'd');");
        assertThatThrownBy(flyway.load()::migrate).hasMessageContaining("23505");
        assertThatThrownBy(flyway.load()::migrate).hasMessageContaining("failed migration");
        Files.writeString(scripts.resolve("V3__data.sql"), "INSERT INTO t VALUES (2, 'c');");
        flyway.load().repair();
        assertThat(flyway.load().migrate().targetSchemaVersion).isEqualTo("3");

        flyway.load().clean();
        assertThat(cluster.read("SHOW TABLES")).isEmpty();
        assertThat(cluster.read("SHOW SEQUENCES")).isEmpty();
    }

    @Test
    void twoRunsOfFlywayAtOnceApplyEachMigrationOnce() throws Exception {
        Files.writeString(scripts.resolve("V1__table.sql"), "CREATE TABLE t (n INT);\nINSERT INTO t VALUES (1);");
        Files.writeString(scripts.resolve("V2__data.sql"), "UPDATE t SET n = n + 1;");
        try (HikariDataSource manual = new HikariDataSource()) {
            manual.setJdbcUrl(cluster.url);
            manual.setAutoCommit(false);
            Flyway first = flyway().dataSource(manual).load();
            Flyway second = flyway().dataSource(cluster.url, null, null).load();
            CompletableFuture<Integer> other = CompletableFuture.supplyAsync(() -> first.migrate().migrationsExecuted);
            assertThat(second.migrate().migrationsExecuted + other.get()).isEqualTo(2);
        }
        assertThat(cluster.read("SELECT n FROM t")).containsExactly("2");
        assertThat(cluster.read("SELECT \"version\" FROM \"flyway_schema_history\" ORDER BY 1"))
                .containsExactly("1", "2");
    }

    @Test
    void liquibaseUpdatesRollsBackAndDropsAll() throws Exception {
        Scope.child(Map.of("liquibase.analytics.enabled", false, "liquibase.showBanner", false), () -> {
            try (Liquibase liquibase = new Liquibase(
                    "changelog.xml",
                    new ClassLoaderResourceAccessor(),
                    new JdbcConnection(DriverManager.getConnection(cluster.url)))) {
                assertThat(liquibase.getDatabase().getShortName()).isEqualTo("quorate");
                liquibase.update();
                liquibase.update();
                assertThat(cluster.read("SELECT title FROM titles")).containsExactly("It's here");
                assertThat(cluster.read("SELECT id FROM databasechangelog ORDER BY orderexecuted"))
                        .containsExactly("1", "2", "3");
                liquibase.rollback(1, "");
                assertThat(cluster.read("SHOW COLUMNS FROM book")).containsExactly("ID", "NAME", "AUTHOR_ID", "ADDED");
                liquibase.update();
                liquibase.dropAll();
            }
        });
        assertThat(cluster.read("SHOW TABLES")).isEmpty();
        assertThat(cluster.read("SHOW SEQUENCES")).isEmpty();
    }

    private FluentConfiguration flyway() {
        return Flyway.configure().locations("filesystem:" + scripts);
    }
}
