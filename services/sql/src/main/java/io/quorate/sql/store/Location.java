package io.quorate.sql.store;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;

/** Where a replica's database is. */
public record Location(String url, String user, String password) {
    private static final String PRIVATE = "jdbc:h2:mem:private-";

    public Location {
        Vendor.of(url);
    }

    /** An H2 in this process's memory, which nothing else can name. */
    public static Location embedded() {
        return new Location(PRIVATE + UUID.randomUUID(), "", "");
    }

    boolean isPrivate() {
        return url.startsWith(PRIVATE);
    }

    Connection connect(String as, String secret, Properties more) throws SQLException {
        Properties all = new Properties();
        all.putAll(more);
        if (!as.isEmpty()) {
            all.setProperty("user", as);
        }
        all.setProperty("password", secret);
        return DriverManager.getConnection(url, all);
    }

    /** Without what follows the database's name, which may be secret. */
    @Override
    public String toString() {
        return url.split("[?;]", 2)[0];
    }
}
