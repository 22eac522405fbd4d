package io.quorate.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.Command;
import io.quorate.Query;
import io.quorate.Service;
import io.quorate.testkit.SoloCluster;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectingTest {
    @Test
    void theDriverIsFoundAndTakesOnlyItsOwnUrls() throws SQLException {
        Driver driver = DriverManager.getDriver("jdbc:quorate:somewhere");
        assertThat(driver).isInstanceOf(QuorateDriver.class);
        assertThat(driver.connect("jdbc:other:x", null)).isNull();
    }

    @Test
    void aBadUrlNamesItsFault(@TempDir Path empty) {
        Map.of(
                        "jdbc:quorate:",
                        "path of a client directory",
                        "jdbc:quorate:" + empty,
                        empty.toString(),
                        "jdbc:quorate:a\0b",
                        "does not hold a path",
                        "jdbc:quorate:x?timeout=1",
                        "cannot set \"timeout\"",
                        "jdbc:quorate:x?timeoutMillis=0",
                        "timeoutMillis is \"0\"",
                        "jdbc:quorate:x?maxTransactionBytes=big",
                        "maxTransactionBytes is \"big\"")
                .forEach((url, words) -> assertThatThrownBy(() -> DriverManager.getConnection(url))
                        .isInstanceOf(SQLNonTransientConnectionException.class)
                        .hasMessageContaining(words));
    }

    @Test
    void theUrlOverridesPropertiesAndUnusedOnesAreWarnedOf() throws SQLException {
        Properties properties = new Properties();
        properties.put("timeoutMillis", 5);
        properties.put("maxTransactionBytes", 7);
        properties.setProperty("password", "secret");
        ConnectionSettings settings = ConnectionSettings.of("jdbc:quorate:x?timeoutMillis=6", properties);
        assertThat(settings.timeout()).hasMillis(6);
        assertThat(settings.maxTransactionBytes()).isEqualTo(7);
        assertThat((Throwable) settings.warning())
                .hasMessageContaining("password")
                .hasMessageNotContaining("secret");
    }

    @Test
    void aDirectoryMayHaveAQuestionMarkInItsName(@TempDir Path parent) throws Exception {
        Path odd = Files.createDirectory(parent.resolve("what?a=b"));
        assertThat(ConnectionSettings.of("jdbc:quorate:" + odd, new Properties())
                        .directory())
                .isEqualTo(odd);
    }

    @Test
    void aClusterWithAnotherServiceIsNamedAsSuch() {
        try (SoloCluster<Echo> cluster = SoloCluster.of(Echo::new)) {
            assertThatThrownBy(new QuorateDataSource(cluster.client("app"))::getConnection)
                    .hasMessageContaining("does not answer as the SQL service");
        }
    }

    private static final class Echo implements Service {
        @Override
        public byte[] execute(Command command) {
            return command.payload();
        }

        @Override
        public byte[] query(Query query) {
            return query.payload();
        }

        @Override
        public void snapshot(OutputStream out) {}

        @Override
        public void restore(InputStream in) {}
    }
}
