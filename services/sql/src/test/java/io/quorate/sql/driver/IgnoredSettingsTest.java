package io.quorate.sql.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What pools and frameworks set on every connection, and JDBC has a driver that lacks it let pass. */
class IgnoredSettingsTest extends DriverFixture {
    @Test
    void aCatalogIsIgnored() throws SQLException {
        String before = connection.getCatalog();
        connection.setCatalog("elsewhere");
        assertThat(connection.getCatalog()).isEqualTo(before);
        assertThat(read("SELECT n FROM t ORDER BY id")).containsExactly("10", "20");
    }

    @Test
    void clientInfoIsIgnoredWithAWarning() throws SQLException {
        connection.setClientInfo("ApplicationName", "shop");
        Properties more = new Properties();
        more.setProperty("ClientUser", "ada");
        connection.setClientInfo(more);
        assertThat(connection.getClientInfo()).isEmpty();
        assertThat(connection.getWarnings().getMessage()).contains("ApplicationName");
        assertThat(connection.getWarnings().getNextWarning().getMessage()).contains("ClientUser");
    }

    @Test
    void warningsThatNobodyClearsDoNotPileUp() throws SQLException {
        for (int loan = 0; loan < 100; loan++) {
            connection.setClientInfo("ApplicationName", "shop");
        }
        assertThat(Stream.iterate(connection.getWarnings(), Objects::nonNull, SQLWarning::getNextWarning)
                        .count())
                .isEqualTo(16);
    }

    @Test
    void aClosedConnectionRefusesBoth() throws SQLException {
        connection.close();
        failsWith("08003", () -> connection.setCatalog("elsewhere"));
        assertThat(failsWith("08003", () -> connection.setClientInfo("ApplicationName", "shop"))
                        .getClass())
                .isEqualTo(SQLClientInfoException.class);
    }
}
