package io.quorate.jdbc;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.metadata.ProductInfo;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a connection, parsed from its URL and properties. A value in the URL overrides a property.
 *
 * @param ignored the names of the properties that this driver does not use, such as those that pools and tools pass
 *     to every driver
 */
record ConnectionSettings(
        String url, Path directory, Duration timeout, long maxTransactionBytes, List<String> ignored) {
    private static final String TIMEOUT = "timeoutMillis";
    private static final String MAX_TRANSACTION = "maxTransactionBytes";
    private static final Map<String, String> DEFAULTS =
            Map.of(TIMEOUT, "30000", MAX_TRANSACTION, String.valueOf(16 << 20));

    static ConnectionSettings of(String url, Properties properties) throws SQLException {
        if (!url.startsWith(ProductInfo.URL_PREFIX) || url.length() == ProductInfo.URL_PREFIX.length()) {
            throw invalid("The URL must be " + ProductInfo.URL_PREFIX + " followed by the path of a client directory.");
        }
        Map<String, String> values = new HashMap<>(DEFAULTS);
        List<String> ignored = new ArrayList<>();
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            String value = properties.getProperty(name);
            if (values.replace(name, value) == null && !value.isEmpty()) {
                ignored.add(name);
            }
        }
        // Pools may pass a value as a number and not a string, and stringPropertyNames leaves those out.
        properties.forEach((name, value) -> values.replace(name.toString(), value.toString()));
        String path = url.substring(ProductInfo.URL_PREFIX.length());
        int query = path.lastIndexOf('?');
        if (query >= 0 && !new File(path).isDirectory()) {
            readQuery(path.substring(query + 1), values);
            path = path.substring(0, query);
        }
        try {
            return new ConnectionSettings(
                    url,
                    Path.of(path).toAbsolutePath(),
                    Duration.ofMillis(positive(values, TIMEOUT)),
                    positive(values, MAX_TRANSACTION),
                    ignored);
        } catch (InvalidPathException e) {
            throw invalid("The URL does not hold a path: " + e.getReason() + ".");
        }
    }

    DriverPropertyInfo[] describe() {
        DriverPropertyInfo wait = new DriverPropertyInfo(TIMEOUT, String.valueOf(timeout.toMillis()));
        wait.description = "How long a call may take when no query timeout or network timeout is set.";
        DriverPropertyInfo size = new DriverPropertyInfo(MAX_TRANSACTION, String.valueOf(maxTransactionBytes));
        size.description = "The size of one transaction's statements and parameters: the cluster's request.max-bytes.";
        return new DriverPropertyInfo[] {wait, size};
    }

    @Nullable
    SQLWarning warning() {
        return ignored.isEmpty()
                ? null
                : new SQLWarning(
                        "These properties are not used: " + String.join(", ", ignored)
                                + ". The identity is the client directory's.",
                        "01S00");
    }

    private static void readQuery(String query, Map<String, String> values) throws SQLException {
        for (String pair : query.split("&", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2 || values.replace(parts[0], parts[1]) == null) {
                throw invalid("The URL cannot set \"" + parts[0] + "\". After the ? it takes " + TIMEOUT + "=N and "
                        + MAX_TRANSACTION + "=N, joined by &.");
            }
        }
    }

    private static int positive(Map<String, String> values, String name) throws SQLException {
        String text = String.valueOf(values.get(name)).strip();
        long value = text.matches("[0-9]{1,10}") ? Long.parseLong(text) : 0;
        if (value < 1 || value > Integer.MAX_VALUE) {
            throw invalid(name + " is \"" + text + "\", and must be a number from 1 to " + Integer.MAX_VALUE + ".");
        }
        return (int) value;
    }

    private static SQLException invalid(String message) {
        return JdbcErrors.of(JdbcErrors.REJECTED, message);
    }
}
