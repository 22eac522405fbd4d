package io.quorate.sql.reservation;

import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SchemaExpression;
import java.util.List;
import java.util.stream.Stream;

/**
 * Limits how many sequence values a master may reserve for one statement, so that a lying master cannot use up a
 * sequence.
 *
 * <p>The limit follows from the statement's text and the schema, so every replica computes the same one. The values of
 * a plain {@code INSERT .. VALUES} or {@code SELECT NEXT VALUE} are counted exactly. For other statements the need is
 * unknown, so a grant may only be a few times larger than what the transaction has had so far.
 */
public final class ReservationLimit {
    /** Stands for a need that cannot be told from the statement. */
    private static final long ANY = Integer.MAX_VALUE;

    private final DatabaseSchema schema;
    private final String counter;

    private ReservationLimit(DatabaseSchema schema, String counter) {
        this.schema = schema;
        this.counter = counter;
    }

    /**
     * Returns the request, reduced to what may be granted at once.
     *
     * @throws ServiceException if no honest master would have made this request
     */
    public static ReservationRequest admit(
            ReservationRequest wanted, SqlRequest.Reserve reserve, ParsedStatement parsed, DatabaseSchema schema) {
        List<ReservationGrant> earlier =
                reserve.grants().stream().map(ReservationGrant::decode).toList();
        if (wanted.counter().isEmpty()) {
            require(earlier.isEmpty());
            return ReservationRequest.SEED;
        }
        List<ReservationGrant> own = earlier.stream()
                .filter(grant -> grant.counter().equals(wanted.counter()))
                .toList();
        long granted = own.stream().mapToLong(ReservationGrant::values).sum();
        require(wanted.values() > 0
                && own.stream().allMatch(grant -> grant.values() > 0)
                && granted < new ReservationLimit(schema, wanted.counter()).of(parsed) * reserve.sets());
        long most = Math.max(reserve.sets(), GrantedValueSource.GROWTH * (granted + reserve.earlierSets()));
        return new ReservationRequest(wanted.counter(), (int) Math.min(wanted.values(), most));
    }

    private static void require(boolean needed) {
        if (!needed) {
            throw new ServiceException("The statement cannot need what its master wishes for.");
        }
    }

    /** Returns the most values that one execution of the statement can take from the counter. */
    private long of(ParsedStatement parsed) {
        DataStatement statement = parsed.statement();
        if (parsed.draws()
                && schema.sequences().keySet().stream()
                        .map(DatabaseSchema::counter)
                        .anyMatch(counter::equals)) {
            return named(statement);
        }
        if (!(statement instanceof DataStatement.Change change)) {
            return 0;
        }
        long each = byDefault(schema.table(change.table()));
        if (change instanceof DataStatement.Insert insert) {
            return Math.min(
                    ANY,
                    each
                            * (insert.rows().body() instanceof QueryBody.Values values
                                    ? values.rows().size()
                                    : ANY));
        }
        boolean cascades = schema.tables().values().stream()
                .anyMatch(table -> table.rules(ConstraintOrIndex.ForeignKey.class).stream()
                                .anyMatch(to -> to.onDelete().equals("SET DEFAULT")
                                        || to.onUpdate().equals("SET DEFAULT"))
                        && byDefault(table) > 0);
        boolean fills = change instanceof DataStatement.Update update
                ? update.assignments().stream().anyMatch(set -> set.value().equals(DataStatementParser.DEFAULT))
                : !(change instanceof DataStatement.Delete);
        return cascades || (fills && each > 0) ? ANY : 0;
    }

    /** Counts the values for a statement that names a sequence. Only the usual forms are counted exactly. */
    private long named(DataStatement statement) {
        if (statement instanceof QueryExpression query
                && query.order().isEmpty()
                && query.body() instanceof QueryBody.Select select
                && select.equals(new QueryBody.Select(false, select.items(), List.of(), null, List.of(), null))) {
            return in(select.items().stream()
                    .flatMap(item ->
                            item instanceof QueryBody.Output output ? Stream.of(output.value()) : Stream.empty()));
        }
        if (statement instanceof DataStatement.Insert insert
                && insert.rows().order().isEmpty()
                && insert.rows().body() instanceof QueryBody.Values values) {
            long defaults =
                    byDefault(schema.table(insert.table())) * values.rows().size();
            return Math.min(ANY, defaults + in(values.rows().stream().flatMap(row -> row.values().stream())));
        }
        return ANY;
    }

    /** Counts the values that the identity columns and defaults of one new row take from the counter. */
    private long byDefault(TableDefinition table) {
        long draws = 0;
        for (ColumnDefinition field : table.fields()) {
            SchemaExpression formula = field.formula();
            if (field.identity() != null
                    && DatabaseSchema.counter(table.name(), field.name()).equals(counter)) {
                draws++;
            } else if (formula != null
                    && formula.sequences().stream().map(DatabaseSchema::counter).anyMatch(counter::equals)) {
                draws += in(Stream.of(formula.value()));
            }
        }
        return Math.min(ANY, draws);
    }

    private long in(Stream<Expression> values) {
        return Math.min(ANY, values.mapToLong(this::in).sum());
    }

    private long in(Expression value) {
        if (value instanceof Expression.NextValue draw) {
            return DatabaseSchema.counter(draw.sequence()).equals(counter) ? 1 : 0;
        }
        return value instanceof Expression.Parameter
                        || value instanceof Expression.Word
                        || value instanceof Expression.Text
                ? 0
                : ANY;
    }
}
