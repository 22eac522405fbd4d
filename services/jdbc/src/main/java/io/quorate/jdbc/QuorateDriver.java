package io.quorate.jdbc;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.metadata.ProductInfo;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The driver for URLs of the form {@code jdbc:quorate:PATH}, where the path is a client directory. {@link
 * DriverManager} finds it by itself. Thread-safe.
 */
public final class QuorateDriver implements Driver {
    static {
        try {
            DriverManager.registerDriver(new QuorateDriver());
        } catch (SQLException e) {
            throw new IllegalStateException("The driver cannot be registered.", e);
        }
    }

    private final ConnectionOpener connector = new ConnectionOpener();

    /** Makes a driver that is not registered, as for a pool that is given the class name. */
    public QuorateDriver() {}

    @Override
    public @Nullable Connection connect(String url, @Nullable Properties properties) throws SQLException {
        return acceptsURL(url) ? connector.connect(settings(url, properties), DriverManager.getLoginTimeout()) : null;
    }

    @Override
    public boolean acceptsURL(@Nullable String url) throws SQLException {
        if (url == null) {
            throw JdbcErrors.of(JdbcErrors.REJECTED, "The URL is null.");
        }
        return url.startsWith(ProductInfo.URL_PREFIX);
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties properties) throws SQLException {
        return settings(url, properties).describe();
    }

    @Override
    public int getMajorVersion() {
        return ProductInfo.MAJOR;
    }

    @Override
    public int getMinorVersion() {
        return ProductInfo.MINOR;
    }

    /** Returns false, because the driver has not been through the JDBC compliance tests. */
    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw JdbcErrors.unsupported("java.util.logging: it logs through SLF4J");
    }

    private static ConnectionSettings settings(String url, @Nullable Properties properties) throws SQLException {
        return ConnectionSettings.of(url, properties == null ? new Properties() : properties);
    }
}
