package io.quorate.jdbc.hibernate;

import java.util.Map;
import org.hibernate.ScrollMode;
import org.hibernate.dialect.DatabaseVersion;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.dialect.identity.H2IdentityColumnSupport;
import org.hibernate.dialect.identity.IdentityColumnSupport;
import org.hibernate.engine.jdbc.dialect.spi.DialectResolutionInfo;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.exception.ConstraintViolationException.ConstraintKind;
import org.hibernate.exception.spi.SQLExceptionConversionDelegate;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.spi.RuntimeModelCreationContext;
import org.hibernate.persister.entity.mutation.EntityMutationTarget;
import org.hibernate.query.common.TemporalUnit;
import org.hibernate.query.sqm.mutation.internal.temptable.LocalTemporaryTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.hibernate.sql.model.MutationOperation;
import org.hibernate.sql.model.internal.OptionalTableUpdate;
import org.hibernate.sql.model.jdbc.OptionalTableUpdateOperation;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate's dialect for Quorate. It is H2's, without what the service refuses: temporary tables, arrays, row ids, and
 * selecting from the rows of an INSERT or UPDATE.
 */
public final class QuorateDialect extends H2Dialect {
    /**
     * The oldest version of H2 that Hibernate supports, for which it uses the fewest features that the service lacks.
     */
    private static final DatabaseVersion H2_VERSION = DatabaseVersion.make(2, 1, 214);

    private static final Map<String, ConstraintKind> CONSTRAINTS = Map.of(
            "23502", ConstraintKind.NOT_NULL,
            "23503", ConstraintKind.FOREIGN_KEY,
            "23505", ConstraintKind.UNIQUE,
            "23506", ConstraintKind.FOREIGN_KEY,
            "23513", ConstraintKind.CHECK,
            "23514", ConstraintKind.CHECK);

    public QuorateDialect() {
        super(H2_VERSION);
    }

    @Override
    public DatabaseVersion determineDatabaseVersion(DialectResolutionInfo info) {
        return H2_VERSION;
    }

    @Override
    public String getQuerySequencesString() {
        return "show sequences";
    }

    @Override
    public String getCurrentTimestampSelectString() {
        return "select current_timestamp";
    }

    @Override
    public IdentityColumnSupport getIdentityColumnSupport() {
        return H2IdentityColumnSupport.INSTANCE;
    }

    @Override
    public boolean supportsInsertReturning() {
        return false;
    }

    /**
     * Returns false, because Hibernate would otherwise expect generated keys from an UPDATE too. It reads other
     * generated columns back with a query.
     */
    @Override
    public boolean supportsInsertReturningGeneratedKeys() {
        return false;
    }

    @Override
    public ScrollMode defaultScrollMode() {
        return ScrollMode.FORWARD_ONLY;
    }

    /** H2's own day of the week depends on a locale. Hibernate's starts with Sunday as 1. */
    @Override
    public String extractPattern(TemporalUnit unit) {
        return unit == TemporalUnit.DAY_OF_WEEK
                ? "(mod(extract(iso_day_of_week from ?2),7)+1)"
                : super.extractPattern(unit);
    }

    /** Constraints cannot be switched off, so Hibernate drops them while it truncates. */
    @Override
    public boolean dropConstraints() {
        return true;
    }

    @Override
    public @Nullable String getDisableConstraintsStatement() {
        return null;
    }

    @Override
    public @Nullable String getEnableConstraintsStatement() {
        return null;
    }

    @Override
    public boolean supportsStandardArrays() {
        return false;
    }

    @Override
    public boolean canDisableConstraints() {
        return false;
    }

    @Override
    public @Nullable String rowId(String rowId) {
        return null;
    }

    @Override
    public MutationOperation createOptionalTableUpdateOperation(
            EntityMutationTarget target, OptionalTableUpdate update, SessionFactoryImplementor factory) {
        return new OptionalTableUpdateOperation(target, update, factory);
    }

    @Override
    public SqmMultiTableMutationStrategy getFallbackSqmMutationStrategy(
            EntityMappingType entity, RuntimeModelCreationContext context) {
        return new FlushingMutationStrategy(this);
    }

    /**
     * Every strategy for this needs a temporary table. This one creates it only when it is used, so an application that
     * does not insert into several tables at once still starts.
     */
    @Override
    public SqmMultiTableInsertStrategy getFallbackSqmInsertStrategy(
            EntityMappingType entity, RuntimeModelCreationContext context) {
        return new LocalTemporaryTableInsertStrategy(entity, context);
    }

    /**
     * Recognises constraint violations by SQLState, since H2's dialect relies on vendor codes, which are all 0 here.
     * Hibernate itself handles the other states.
     */
    @Override
    public SQLExceptionConversionDelegate buildSQLExceptionConversionDelegate() {
        return (failure, message, sql) -> {
            ConstraintKind kind = CONSTRAINTS.get(String.valueOf(failure.getSQLState()));
            return kind == null ? null : new ConstraintViolationException(message, failure, sql, kind, null);
        };
    }
}
