package io.quorate.sql.store;

import io.quorate.atomic.OwnerOnly;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a replica's database is. */
public record Location(String url, String user, String password) {
    private static final String PRIVATE = "jdbc:h2:mem:private-";

    private static final Pattern IN_FILES = Pattern.compile("jdbc:(?:h2|hsqldb):file:(.+)");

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
        restrictFiles();
        Properties all = new Properties();
        all.putAll(more);
        if (!as.isEmpty()) {
            all.setProperty("user", as);
        }
        all.setProperty("password", secret);
        Connection connection = DriverManager.getConnection(url, all);
        restrictFiles();
        return connection;
    }

    /**
     * Keeps a database in files from other users. The engines make their files as the umask has it, so a directory that
     * holds nothing else becomes private, and elsewhere the files that exist do.
     */
    private void restrictFiles() throws SQLException {
        Matcher inFiles = IN_FILES.matcher(toString());
        if (!inFiles.matches()) {
            return;
        }
        Path prefix = Path.of(
                        inFiles.group(1).replaceFirst("^~", Matcher.quoteReplacement(System.getProperty("user.home"))))
                .toAbsolutePath();
        Path directory = prefix.resolveSibling(".").normalize();
        try {
            OwnerOnly.restrictOwn(
                    OwnerOnly.createDirectories(directory), name -> name.startsWith(prefix.getFileName() + "."));
        } catch (IOException e) {
            throw new SQLException(directory + " cannot be used: " + e, e);
        }
    }

    /** Without what follows the database's name, which may be secret. */
    @Override
    public String toString() {
        return url.split("[?;]", 2)[0];
    }
}
