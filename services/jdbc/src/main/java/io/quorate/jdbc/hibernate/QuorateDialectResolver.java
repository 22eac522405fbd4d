package io.quorate.jdbc.hibernate;

import io.quorate.jdbc.metadata.ProductInfo;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolutionInfo;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolver;
import org.jspecify.annotations.Nullable;

/** Picks {@link QuorateDialect} by the product's name, so that an application need not name it. */
public final class QuorateDialectResolver implements DialectResolver {
    @Override
    public @Nullable Dialect resolveDialect(DialectResolutionInfo info) {
        return ProductInfo.NAME.equals(info.getDatabaseName()) ? new QuorateDialect() : null;
    }
}
