package io.quorate.sql;

import io.quorate.ServiceException;
import io.quorate.jdbc.protocol.Request;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Rule;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Formula;
import io.quorate.sql.syntax.Parsed;
import io.quorate.sql.syntax.Query;
import io.quorate.sql.syntax.Statement;
import io.quorate.sql.syntax.StatementParser;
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
final class Appetite {
    /** Stands for a need that cannot be told from the statement. */
    private static final long ANY = Integer.MAX_VALUE;

    private final Schema schema;
    private final String counter;

    private Appetite(Schema schema, String counter) {
        this.schema = schema;
        this.counter = counter;
    }

    /**
     * Returns the request, reduced to what may be granted at once.
     *
     * @throws ServiceException if no honest master would have made this request
     */
    static Wish admit(Wish wish, Request.Reserve reserve, Parsed parsed, Schema schema) {
        List<Grant> earlier = reserve.grants().stream().map(Grant::decode).toList();
        if (wish.counter().isEmpty()) {
            require(earlier.isEmpty());
            return Wish.SEED;
        }
        List<Grant> own = earlier.stream()
                .filter(grant -> grant.counter().equals(wish.counter()))
                .toList();
        long granted = own.stream().mapToLong(Grant::values).sum();
        require(wish.values() > 0
                && own.stream().allMatch(grant -> grant.values() > 0)
                && granted < new Appetite(schema, wish.counter()).of(parsed) * reserve.sets());
        long most = Math.max(reserve.sets(), GrantedDraws.GROWTH * (granted + reserve.earlierSets()));
        return new Wish(wish.counter(), (int) Math.min(wish.values(), most));
    }

    private static void require(boolean needed) {
        if (!needed) {
            throw new ServiceException("The statement cannot need what its master wishes for.");
        }
    }

    /** Returns the most values that one execution of the statement can take from the counter. */
    private long of(Parsed parsed) {
        Statement statement = parsed.statement();
        if (parsed.draws()
                && schema.sequences().keySet().stream().map(Schema::counter).anyMatch(counter::equals)) {
            return named(statement);
        }
        if (!(statement instanceof Statement.Change change)) {
            return 0;
        }
        long each = byDefault(schema.table(change.table()));
        if (change instanceof Statement.Insert insert) {
            return Math.min(
                    ANY,
                    each
                            * (insert.rows().body() instanceof Body.Values values
                                    ? values.rows().size()
                                    : ANY));
        }
        boolean cascades = schema.tables().values().stream()
                .anyMatch(table -> table.rules(Rule.Reference.class).stream()
                                .anyMatch(to -> to.onDelete().equals("SET DEFAULT")
                                        || to.onUpdate().equals("SET DEFAULT"))
                        && byDefault(table) > 0);
        boolean fills = change instanceof Statement.Update update
                ? update.assignments().stream().anyMatch(set -> set.value().equals(StatementParser.DEFAULT))
                : !(change instanceof Statement.Delete);
        return cascades || (fills && each > 0) ? ANY : 0;
    }

    /** Counts the values for a statement that names a sequence. Only the usual forms are counted exactly. */
    private long named(Statement statement) {
        if (statement instanceof Query query
                && query.order().isEmpty()
                && query.body() instanceof Body.Select select
                && select.equals(new Body.Select(false, select.items(), List.of(), null, List.of(), null))) {
            return in(select.items().stream()
                    .flatMap(item -> item instanceof Body.Output output ? Stream.of(output.value()) : Stream.empty()));
        }
        if (statement instanceof Statement.Insert insert
                && insert.rows().order().isEmpty()
                && insert.rows().body() instanceof Body.Values values) {
            long defaults =
                    byDefault(schema.table(insert.table())) * values.rows().size();
            return Math.min(ANY, defaults + in(values.rows().stream().flatMap(row -> row.values().stream())));
        }
        return ANY;
    }

    /** Counts the values that the identity columns and defaults of one new row take from the counter. */
    private long byDefault(Table table) {
        long draws = 0;
        for (Field field : table.fields()) {
            Formula formula = field.formula();
            if (field.identity() != null
                    && Schema.counter(table.name(), field.name()).equals(counter)) {
                draws++;
            } else if (formula != null
                    && formula.sequences().stream().map(Schema::counter).anyMatch(counter::equals)) {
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
            return Schema.counter(draw.sequence()).equals(counter) ? 1 : 0;
        }
        return value instanceof Expression.Parameter
                        || value instanceof Expression.Word
                        || value instanceof Expression.Text
                ? 0
                : ANY;
    }
}
