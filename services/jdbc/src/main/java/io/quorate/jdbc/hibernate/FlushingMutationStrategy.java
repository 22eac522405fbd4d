package io.quorate.jdbc.hibernate;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.dialect.Dialect;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.spi.QueryOptions;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.internal.inline.InlineMutationStrategy;
import org.hibernate.query.sqm.mutation.spi.MultiTableHandler;
import org.hibernate.query.sqm.mutation.spi.MultiTableHandlerBuildResult;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.hibernate.query.sqm.tree.SqmDeleteOrUpdateStatement;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;

/**
 * Updates or deletes entities that span several tables, by first selecting their ids. It wraps Hibernate's inline
 * strategy, which selects without flushing the session, and so would miss entities that have just been persisted.
 */
final class FlushingMutationStrategy implements SqmMultiTableMutationStrategy {
    private final SqmMultiTableMutationStrategy inline;

    FlushingMutationStrategy(Dialect dialect) {
        this.inline = new InlineMutationStrategy(dialect);
    }

    @Override
    public MultiTableHandlerBuildResult buildHandler(
            SqmDeleteOrUpdateStatement<?> statement,
            DomainParameterXref parameters,
            DomainQueryExecutionContext context) {
        MultiTableHandlerBuildResult built = inline.buildHandler(statement, parameters, context);
        return new MultiTableHandlerBuildResult(
                new Flushing(built.multiTableHandler()), built.firstJdbcParameterBindings());
    }

    private record Flushing(MultiTableHandler handler) implements MultiTableHandler {
        @Override
        public int execute(JdbcParameterBindings bindings, DomainQueryExecutionContext context) {
            // The statement's condition may name any table, so all of them are flushed.
            Set<String> tables = new HashSet<>();
            context.getSession()
                    .getFactory()
                    .getMappingMetamodel()
                    .forEachEntityDescriptor(each -> tables.addAll(List.of(each.getPropertySpaces())));
            context.getSession().autoFlushIfRequired(tables);
            return handler.execute(bindings, context);
        }

        @Override
        public JdbcParameterBindings createJdbcParameterBindings(DomainQueryExecutionContext context) {
            return handler.createJdbcParameterBindings(context);
        }

        @Override
        public boolean dependsOnParameterBindings() {
            return handler.dependsOnParameterBindings();
        }

        @Override
        public boolean isCompatibleWith(JdbcParameterBindings bindings, QueryOptions options) {
            return handler.isCompatibleWith(bindings, options);
        }
    }
}
