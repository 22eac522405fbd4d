package io.quorate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.QuorateDataSource;
import io.quorate.sql.SqlService;
import io.quorate.testkit.SoloCluster;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** The driver's version is a constant in its source, which must follow the build's. */
class DriverVersionTest {
    @Test
    void theDriverGivesTheVersionOfThePom() throws SQLException {
        String built = System.getProperty("quorate.version").replace("-SNAPSHOT", "");
        Driver driver = DriverManager.getDriver("jdbc:quorate:client");
        assertThat(built).startsWith(driver.getMajorVersion() + "." + driver.getMinorVersion() + ".");
        try (SoloCluster<SqlService> cluster = SoloCluster.of(SqlService::new);
                Connection connection = new QuorateDataSource(cluster.client("ada")).getConnection()) {
            DatabaseMetaData about = connection.getMetaData();
            assertThat(about.getDriverVersion()).isEqualTo(built);
            assertThat(built).startsWith(about.getDriverMajorVersion() + "." + about.getDriverMinorVersion() + ".");
        }
    }
}
