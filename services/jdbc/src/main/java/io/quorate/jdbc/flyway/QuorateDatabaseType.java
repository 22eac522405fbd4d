package io.quorate.jdbc.flyway;

import io.quorate.jdbc.QuorateDriver;
import io.quorate.jdbc.metadata.ProductInfo;
import java.sql.Connection;
import java.sql.Types;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.internal.database.base.BaseDatabaseType;
import org.flywaydb.core.internal.database.base.Database;
import org.flywaydb.core.internal.database.h2.H2Parser;
import org.flywaydb.core.internal.jdbc.JdbcConnectionFactory;
import org.flywaydb.core.internal.jdbc.StatementInterceptor;
import org.flywaydb.core.internal.parser.Parser;
import org.flywaydb.core.internal.parser.ParsingContext;

/** Tells Flyway which URLs and connections are Quorate's. */
public final class QuorateDatabaseType extends BaseDatabaseType {
    @Override
    public String getName() {
        return ProductInfo.NAME;
    }

    @Override
    public int getNullType() {
        return Types.VARCHAR;
    }

    @Override
    public boolean handlesJDBCUrl(String url) {
        return url.startsWith(ProductInfo.URL_PREFIX);
    }

    @Override
    public String getDriverClass(String url, ClassLoader loader) {
        return QuorateDriver.class.getName();
    }

    @Override
    public boolean handlesDatabaseProductNameAndVersion(String name, String version, Connection connection) {
        // Flyway appends the version to the name.
        return name.startsWith(ProductInfo.NAME);
    }

    @Override
    public Database<?> createDatabase(
            Configuration configuration, JdbcConnectionFactory connections, StatementInterceptor interceptor) {
        return new FlywayDatabase(configuration, connections, interceptor);
    }

    @Override
    public Parser createParser(Configuration configuration, ResourceProvider resources, ParsingContext context) {
        return new H2Parser(configuration, context);
    }
}
