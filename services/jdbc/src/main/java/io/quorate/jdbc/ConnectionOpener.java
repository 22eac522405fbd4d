package io.quorate.jdbc;

import io.quorate.Client;
import io.quorate.ConfigurationException;
import io.quorate.jdbc.connection.QuorateConnection;
import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.session.ConnectionSession;
import io.quorate.jdbc.session.RemoteDatabase;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.HashMap;
import java.util.Map;

/**
 * Opens connections. Connections with the same client directory and credentials share one {@link Client}, which is
 * closed with the last of them, so that a pool does not open separate links to the replicas for each connection.
 */
final class ConnectionOpener {
    private final Map<Identity, Shared> clients = new HashMap<>();

    /**
     * The key under which a client is shared. It includes the credentials, because a directory gets new ones when its
     * identity is renewed or added again, or its cluster is restored.
     */
    private record Identity(Path directory, ByteBuffer credentials) {
        /** More than a file of credentials may have. */
        private static final int MOST_BYTES = 1 << 20;

        static Identity in(Path directory) {
            try (InputStream in = Files.newInputStream(directory.resolve("credentials.pem"))) {
                return new Identity(directory, ByteBuffer.wrap(in.readNBytes(MOST_BYTES)));
            } catch (IOException e) {
                // No shared client has empty credentials, so a new one is made, and that reports what is wrong.
                return new Identity(directory, ByteBuffer.allocate(0));
            }
        }
    }

    private static final class Shared {
        final Client client;
        final RemoteDatabase database;
        int connections;

        Shared(Client client) {
            this.client = client;
            this.database = new RemoteDatabase(client);
        }
    }

    Connection connect(ConnectionSettings settings, int loginTimeoutSeconds) throws SQLException {
        Identity identity = Identity.in(settings.directory());
        Shared shared = acquire(identity);
        return open(shared.database, settings, loginTimeoutSeconds, () -> release(identity, shared));
    }

    /** Returns once a quorum has answered as the SQL service. */
    static Connection open(
            RemoteDatabase database, ConnectionSettings settings, int loginTimeoutSeconds, Runnable onClose)
            throws SQLException {
        ConnectionSession session =
                new ConnectionSession(database, settings.timeout(), settings.maxTransactionBytes(), onClose);
        try {
            String user = session.greet(loginTimeoutSeconds).caller();
            return new QuorateConnection(session, settings.url(), user, settings.warning());
        } catch (SQLException e) {
            session.close(Runnable::run);
            throw cannotConnect(e);
        }
    }

    private static SQLException cannotConnect(SQLException failure) {
        Throwable cause = failure.getCause();
        String reason = "Cannot connect. " + (cause == null ? failure : cause).getMessage();
        if (failure instanceof SQLTimeoutException) {
            return new SQLTimeoutException(reason, JdbcErrors.CANNOT_CONNECT, cause);
        }
        return switch (failure.getSQLState()) {
            case JdbcErrors.DENIED, JdbcErrors.CANCELLED -> failure;
            case JdbcErrors.GENERAL ->
                JdbcErrors.of(
                        JdbcErrors.REJECTED,
                        "The cluster does not answer as the SQL service. " + failure.getMessage(),
                        cause);
            default -> JdbcErrors.of(JdbcErrors.CANNOT_CONNECT, reason, cause);
        };
    }

    private synchronized Shared acquire(Identity identity) throws SQLException {
        try {
            Shared shared =
                    clients.computeIfAbsent(identity, unknown -> new Shared(Client.connect(identity.directory())));
            shared.connections++;
            return shared;
        } catch (ConfigurationException e) {
            throw JdbcErrors.of(JdbcErrors.REJECTED, String.valueOf(e.getMessage()), e);
        }
    }

    private void release(Identity identity, Shared shared) {
        synchronized (this) {
            if (--shared.connections > 0) {
                return;
            }
            clients.remove(identity);
        }
        shared.client.close();
    }
}
