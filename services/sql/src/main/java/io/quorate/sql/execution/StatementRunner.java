package io.quorate.sql.execution;

import io.quorate.LocalFailureException;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.text.StableCaseMapping;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.ConstraintOrIndex;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.state.CallerRights;
import io.quorate.sql.state.DatabaseState;
import io.quorate.sql.syntax.DataStatement;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.ParsedStatement;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.TokenCursor;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs one caller's queries and changes in an engine's session, after checking the caller's rights and that the
 * statement fits the JDBC call.
 *
 * <p>Speculation, the replay at commit, unordered reads and auto-commit statements all run through this class, and
 * snapshot queries use its static methods. A statement therefore has the same outcome on each path, which comparing
 * their digests relies on.
 */
public final class StatementRunner {
    /** Limits how many upcoming statements an engine is told about in advance. */
    public static final int MAX_UPCOMING = 256;

    private static final int PREPARE_STEPS = 100;
    private static final int SET_STEPS = 10;
    private static final int PARAMETER_BYTES_PER_STEP = 64;
    private static final int NAMES_PER_STEP = 16;

    private final DatabaseState database;
    private final EngineSession session;
    private final String caller;
    private final ResultPageCache.PageSink pageSink;

    public StatementRunner(
            DatabaseState database, EngineSession session, String caller, ResultPageCache.PageSink pageSink) {
        this.database = database;
        this.session = session;
        this.caller = caller;
        this.pageSink = pageSink;
    }

    /** Whether a statement changes or locks anything, as far as its text shows. */
    public static boolean writes(ParsedStatement parsed) {
        return parsed.draws() || !(parsed.statement() instanceof QueryExpression query) || query.forUpdate();
    }

    /**
     * Refuses a statement that does not fit the call: it gives rows where a count is expected or the reverse, writes on
     * a read-only connection, or has the wrong number of parameters.
     */
    public static void requireFits(StatementCall sql, boolean givesRows, boolean writes, int parameters) {
        if (sql.expected() == (givesRows ? StatementCall.Expected.COUNT : StatementCall.Expected.ROWS)
                || (givesRows && sql.parameterSets().size() > 1)) {
            throw givesRows
                    ? new SqlError("07003", "This statement returns rows. Use executeQuery.")
                    : new SqlError("07005", "This statement returns no rows. Use executeUpdate.");
        }
        if (writes && sql.readOnly()) {
            throw new SqlError("25006", "The connection is read-only.");
        }
        for (List<@Nullable Object> set : sql.parameterSets()) {
            if (set.size() != parameters) {
                throw new SqlError(
                        "07001", "The statement has " + parameters + " parameters, but was given " + set.size() + ".");
            }
        }
    }

    public static Stream<EngineSession.UpcomingStatement> upcoming(
            ParsedStatement parsed, StatementCall sql, StatementSemantics semantics) {
        long maxRows = parsed.statement() instanceof QueryExpression ? sql.maxRows() : 0;
        return sql.parameterSets().stream()
                .limit(MAX_UPCOMING)
                .map(set -> new EngineSession.UpcomingStatement(parsed, set, maxRows, semantics));
    }

    /**
     * Runs a statement. One that fails or throws leaves the transaction as it was, except that a batch keeps the
     * parameter sets that succeeded before the one that failed.
     */
    public StatementOutcome run(ParsedStatement parsed, StatementCall sql, StatementContext context) {
        EngineSession.Mark start = session.mark();
        try {
            admit(parsed, sql, database.rights.of(caller), context);
            return parsed.statement() instanceof DataStatement.Change change
                    ? change(parsed, change, sql, context)
                    : query(
                            sql,
                            parameters -> session.prepare(parsed, parameters, List.of(), database.schema, context),
                            pageSink,
                            context);
        } catch (LocalFailureException e) {
            throw e;
        } catch (RuntimeException e) {
            start.rollBack();
            if (e instanceof SqlError error) {
                return error.failure();
            }
            throw e;
        }
    }

    /** Refuses a statement that does not fit its call, or its caller's rights. */
    public static void admit(ParsedStatement parsed, StatementCall sql, CallerRights rights, StatementContext context) {
        context.spend(PREPARE_STEPS);
        requireFits(sql, parsed.statement() instanceof QueryExpression, writes(parsed), parsed.parameters());
        if (writes(parsed)) {
            rights.requireWrite();
        }
        if (parsed.reads()) {
            rights.requireRead();
        }
        rights.requireAny();
    }

    public static StatementOutcome query(
            StatementCall sql,
            Function<List<@Nullable Object>, EngineSession.Query> prepare,
            ResultPageCache.PageSink pageSink,
            StatementContext context) {
        List<@Nullable Object> parameters = checked(sql.parameterSets().get(0), context);
        ResultWriter result = new ResultWriter(pageSink, context);
        try (EngineSession.Query prepared = prepare.apply(parameters)) {
            prepared.query(parameters, sql.maxRows(), result::start);
        }
        return result.finish();
    }

    private StatementOutcome change(
            ParsedStatement parsed, DataStatement.Change change, StatementCall sql, StatementContext context) {
        List<ResultColumn> keyColumns = keyColumns(change, sql.keys(), context);
        // The engine returns each key column once. A column that was asked for twice is copied below, one row at a
        // time, so that the copies are charged for as they are made.
        Map<String, Integer> places = new LinkedHashMap<>();
        int[] picks = new int[keyColumns.size()];
        for (int i = 0; i < picks.length; i++) {
            picks[i] = places.computeIfAbsent(keyColumns.get(i).name(), name -> places.size());
        }
        List<String> keyNames = List.copyOf(places.keySet());
        List<@Nullable Object> known =
                sql.parameterSets().size() == 1 ? sql.parameterSets().get(0) : List.of();
        ResultWriter keys = new ResultWriter(pageSink, context);
        if (!keyColumns.isEmpty()) {
            keys.start(keyColumns);
        }
        List<Long> counts = new ArrayList<>();
        if (sql.parameterSets().size() > 1) {
            session.hintUpcoming(
                    () -> upcoming(parsed, sql, context.semantics()).toList(), database.schema);
        }
        try (EngineSession.Prepared prepared = session.prepare(parsed, known, keyNames, database.schema, context)) {
            for (List<@Nullable Object> set : sql.parameterSets()) {
                EngineSession.Mark before = session.mark();
                List<@Nullable Object[]> generated = new ArrayList<>();
                try {
                    context.spend(SET_STEPS);
                    context.memory().release();
                    counts.add(prepared.change(checked(set, context), generated::add));
                } catch (SqlError e) {
                    before.rollBack();
                    return counts.isEmpty()
                            ? e.failure()
                            : new StatementOutcome.Counts(counts, keys.finish(), e.failure());
                }
                for (@Nullable Object[] row : generated) {
                    @Nullable Object[] picked = new Object[picks.length];
                    Arrays.setAll(picked, i -> row[picks[i]]);
                    keys.accept(picked);
                }
            }
        }
        return new StatementOutcome.Counts(counts, keys.finish(), null);
    }

    private List<ResultColumn> keyColumns(
            DataStatement.Change change, StatementCall.Keys keys, StatementContext context) {
        if (!keys.wanted() || change instanceof DataStatement.Update || change instanceof DataStatement.Delete) {
            return List.of();
        }
        TableDefinition table = database.schema.table(change.table());
        context.spend(keys.positions().size()
                + (long) keys.names().size() * table.fields().size() / NAMES_PER_STEP);
        List<ColumnDefinition> fields = new ArrayList<>();
        for (String name : keys.names()) {
            fields.add(table.find(name)
                    .or(() -> table.fields().stream()
                            .filter(field -> name.length() <= TokenCursor.MAX_NAME_CHARS
                                    && StableCaseMapping.upper(field.name()).equals(StableCaseMapping.upper(name)))
                            .findFirst())
                    .orElseGet(() -> table.field(SqlError.excerpt(name))));
        }
        for (int position : keys.positions()) {
            if (position < 1 || position > table.fields().size()) {
                throw new SqlError("42S22", "The table " + table.name() + " has no column " + position + ".");
            }
            fields.add(table.fields().get(position - 1));
        }
        if (fields.isEmpty()) {
            List<String> primary =
                    table.primaryKey().map(ConstraintOrIndex.Key::columns).orElse(List.of());
            table.fields().stream().filter(field -> field.identity() != null).forEach(fields::add);
            primary.stream()
                    .map(table::field)
                    .filter(field -> field.identity() == null)
                    .forEach(fields::add);
        }
        return fields.stream().map(field -> table.describe(field, field.name())).toList();
    }

    private static List<@Nullable Object> checked(List<@Nullable Object> parameters, StatementContext context) {
        for (Object value : parameters) {
            int length = value instanceof String text ? text.length() : value instanceof byte[] raw ? raw.length : 0;
            context.spend(length / PARAMETER_BYTES_PER_STEP);
            if (value instanceof BigDecimal number
                    && Math.max(number.precision(), Math.abs(number.scale())) > 2 * DeclaredType.MAX_DIGITS) {
                throw new SqlError(
                        "22003", "A decimal parameter has more than " + 2 * DeclaredType.MAX_DIGITS + " digits.");
            }
        }
        return parameters;
    }
}
