package io.quorate.sql.h2;

import io.quorate.LocalFailureException;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.sql.engine.EngineSession;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.h2.translate.H2TranslationCache;
import io.quorate.sql.h2.translate.ValueShape;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.syntax.ParsedStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client's statement, translated and prepared in H2. The translation depends on the shapes of the parameters, so it
 * is prepared again if a later parameter set of a batch has other shapes.
 */
final class H2Statement implements EngineSession.Prepared {
    /**
     * The steps that a query which must be brief may spend on running. Only running shows that a query is long, and
     * writers wait meanwhile. A step on a row is slow until the JVM has compiled that code, so this is only a part of
     * the usual allowance.
     */
    private static final long BRIEF_RUN_STEPS = 2500;

    private final H2Session session;
    private final ParsedStatement parsed;
    private final List<String> keys;
    private final DatabaseSchema schema;
    private final StatementContext context;
    private Plan plan;

    /** Whether the plan is for a query of which only the first rows are wanted. */
    private boolean limited;

    private record Plan(PreparedStatement statement, H2Call call, List<ValueShape> parameters, BitSet zoned) {}

    H2Statement(
            H2Session session,
            ParsedStatement parsed,
            List<@Nullable Object> parameters,
            List<String> keys,
            DatabaseSchema schema,
            StatementContext context) {
        this.session = session;
        this.parsed = parsed;
        this.keys = keys;
        this.schema = schema;
        this.context = context;
        this.plan = plan(parameters, shapesOf(parameters));
    }

    @Override
    public SqlReply.Description describe() {
        return plan.call().execute(() -> {
            ResultSetMetaData result = plan.statement().getMetaData();
            return new SqlReply.Description(
                    H2ResultReader.parameters(plan.statement().getParameterMetaData(), plan.zoned()::get),
                    result == null ? List.of() : H2ResultReader.columns(result, schema));
        });
    }

    @Override
    public void query(
            List<@Nullable Object> parameters,
            long maxRows,
            Function<List<ResultColumn>, Consumer<@Nullable Object[]>> result) {
        if (maxRows > 1 && !limited && context.usesCurrentRules()) {
            limited = true;
            close();
            plan = plan(parameters, shapesOf(parameters));
        }
        PreparedStatement statement = preparedFor(parameters);
        context.shortenBriefWork(BRIEF_RUN_STEPS);
        plan.call().execute(() -> {
            H2Session.bind(statement, parameters);
            statement.setLargeMaxRows(Math.max(0, maxRows));
            try (ResultSet rows = statement.executeQuery()) {
                H2ResultReader.read(rows, result.apply(H2ResultReader.columns(rows.getMetaData(), schema)));
            }
            return true;
        });
    }

    @Override
    public long change(List<@Nullable Object> parameters, Consumer<@Nullable Object[]> generated) {
        PreparedStatement statement = preparedFor(parameters);
        return plan.call().execute(() -> {
            H2Session.bind(statement, parameters);
            long count = statement.executeLargeUpdate();
            if (!keys.isEmpty()) {
                try (ResultSet rows = statement.getGeneratedKeys()) {
                    H2ResultReader.read(rows, generated);
                }
            }
            return count;
        });
    }

    @Override
    public void close() {
        try {
            plan.statement().close();
        } catch (SQLException e) {
            throw new LocalFailureException("H2 could not close a statement", e);
        }
    }

    /** Returns the prepared statement, after preparing it again if it does not cover the shapes of these parameters. */
    private PreparedStatement preparedFor(List<@Nullable Object> parameters) {
        List<ValueShape> before = plan.parameters();
        List<ValueShape> shapes = shapesOf(parameters);
        for (int i = 0; i < before.size(); i++) {
            if (before.get(i).covers(shapes.get(i))) {
                shapes.set(i, before.get(i));
            }
        }
        if (!shapes.equals(before)) {
            close();
            plan = plan(List.of(), shapes);
        }
        return plan.statement();
    }

    private Plan plan(List<@Nullable Object> known, List<ValueShape> parameters) {
        H2TranslationCache.Translation translation =
                session.translations.get(parsed, known, parameters, limited, schema, context.semantics());
        String sql = translation.sql();
        context.spend(sql.length() + translation.preparingSteps());
        context.memory().requireRoom((double) translation.preparingBytes());
        H2Call call = new H2Call(session, context, translation.stepsPerRow(), false);
        call.allocations.expectPerRow(translation.operations());
        PreparedStatement statement = call.execute(() -> keys.isEmpty()
                ? session.connection.prepareStatement(sql)
                : session.connection.prepareStatement(sql, keys.toArray(String[]::new)));
        return new Plan(statement, call, parameters, translation.zoned());
    }

    private static List<ValueShape> shapesOf(List<@Nullable Object> parameters) {
        List<ValueShape> shapes = new ArrayList<>(parameters.size());
        parameters.forEach(value -> shapes.add(ValueShape.ofParameter(value)));
        return shapes;
    }
}
