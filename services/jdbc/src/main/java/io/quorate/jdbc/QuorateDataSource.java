package io.quorate.jdbc;

import static java.util.Objects.requireNonNull;

import io.quorate.Client;
import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.errors.SelfWrapper;
import io.quorate.jdbc.metadata.ProductInfo;
import io.quorate.jdbc.session.RemoteDatabase;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A source of connections, for a pool to draw on. It is thread-safe, and holds nothing while none is open. */
public final class QuorateDataSource implements DataSource {
    /** What metadata gives as the URL when the client came from the application. */
    private static final String NO_DIRECTORY = ProductInfo.URL_PREFIX + "client";

    private final ConnectionOpener connector = new ConnectionOpener();
    private final @Nullable RemoteDatabase given;
    private volatile String url;
    private volatile int loginTimeoutSeconds;

    /** A source that still needs {@link #setUrl}. */
    public QuorateDataSource() {
        this("");
    }

    /** A source for a URL as {@link QuorateDriver} takes it. It is checked when a connection is asked for. */
    public QuorateDataSource(String url) {
        this.given = null;
        this.url = requireNonNull(url, "url");
    }

    /** A source whose connections use this client. It stays the caller's to close. */
    public QuorateDataSource(Client client) {
        this.given = new RemoteDatabase(client);
        this.url = NO_DIRECTORY;
    }

    /** The URL as it was last given; empty if there is none yet, and a stand-in if the source was given a client. */
    public String getUrl() {
        return url;
    }

    /** Sets the URL for later connections. A source that was given a client takes only the properties from it. */
    public void setUrl(String url) {
        this.url = requireNonNull(url, "url");
    }

    @Override
    public Connection getConnection() throws SQLException {
        return getConnection(null, null);
    }

    /** The identity is the client's. A name or password is not used, and a warning on the connection says so. */
    @Override
    public Connection getConnection(@Nullable String user, @Nullable String password) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", user == null ? "" : user);
        properties.setProperty("password", password == null ? "" : password);
        ConnectionSettings settings = ConnectionSettings.of(url, properties);
        return given == null
                ? connector.connect(settings, loginTimeoutSeconds)
                : ConnectionOpener.open(given, settings, loginTimeoutSeconds, () -> {});
    }

    @Override
    public int getLoginTimeout() {
        return loginTimeoutSeconds;
    }

    @Override
    public void setLoginTimeout(int seconds) throws SQLException {
        JdbcErrors.requireNotNegative(seconds, "login timeout");
        loginTimeoutSeconds = seconds;
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(@Nullable PrintWriter out) throws SQLException {
        if (out != null) {
            throw JdbcErrors.unsupported("a log writer: it logs through SLF4J");
        }
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw JdbcErrors.unsupported("java.util.logging: it logs through SLF4J");
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        return SelfWrapper.unwrap(this, type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this);
    }
}
