package io.quorate.jdbc.liquibase;

import io.quorate.jdbc.QuorateDriver;
import io.quorate.jdbc.metadata.ProductInfo;
import liquibase.database.Database;
import liquibase.database.DatabaseConnection;
import liquibase.database.core.H2Database;
import liquibase.exception.DatabaseException;
import liquibase.snapshot.SnapshotGenerator;
import liquibase.structure.DatabaseObject;
import liquibase.structure.core.Catalog;
import org.jspecify.annotations.Nullable;

/** Tells Liquibase to generate the SQL of H2 version 2 for Quorate, and that there are no catalogs. */
public final class QuorateDatabase extends H2Database {
    private static final int H2_MAJOR_VERSION = 2;

    /** Ranks one of the driver's snapshot generators above Liquibase's usual one for Quorate, and nowhere else. */
    static int snapshotPriority(int usual, Database database) {
        return database instanceof QuorateDatabase && usual > 0
                ? usual + SnapshotGenerator.PRIORITY_DATABASE
                : SnapshotGenerator.PRIORITY_NONE;
    }

    @Override
    public String getShortName() {
        return "quorate";
    }

    @Override
    protected String getDefaultDatabaseProductName() {
        return ProductInfo.NAME;
    }

    @Override
    public boolean isCorrectDatabaseImplementation(DatabaseConnection connection) throws DatabaseException {
        return ProductInfo.NAME.equals(connection.getDatabaseProductName());
    }

    @Override
    public @Nullable String getDefaultDriver(String url) {
        return url.startsWith(ProductInfo.URL_PREFIX) ? QuorateDriver.class.getName() : null;
    }

    @Override
    public int getDatabaseMajorVersion() {
        return H2_MAJOR_VERSION;
    }

    @Override
    public boolean supports(Class<? extends DatabaseObject> type) {
        return !Catalog.class.isAssignableFrom(type) && super.supports(type);
    }

    @Override
    @SuppressWarnings("deprecation") // Parts of Liquibase still ask this way.
    public boolean supportsCatalogs() {
        return false;
    }

    /**
     * Returns false. Liquibase takes an H2 database for a developer's local one unless its URL names a server, and a
     * cluster is never that.
     */
    @Override
    public boolean isSafeToRunUpdate() {
        return false;
    }
}
