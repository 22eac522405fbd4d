package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.sql.engine.AgreedValueSource;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementSemantics;
import io.quorate.sql.portable.translate.dialect.PortableConversions;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.ConstantPool;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.ParsingCost;
import io.quorate.sql.portable.translate.plan.QueryPlan;
import io.quorate.sql.portable.translate.plan.SqlTemplate;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Translates one statement of the portable dialect into a {@link QueryPlan}. It is the entry point of this package, and
 * holds the state that the translators of the statement's parts share.
 *
 * <p>It knows the values of the parameters, and it draws the time, random numbers and sequence values itself, so that
 * an engine sees them only as constants. Translation is charged in steps as it goes. An instance serves one statement
 * on one thread.
 */
public final class StatementCompilation {

    private static final int MAX_DEPTH = 100;
    private static final int MAX_SOURCES = 256;
    private static final int CHARS_PER_STEP = 16;

    /** The heap that an engine in this process needs to parse and plan each character of a statement. */
    private static final int BYTES_PER_CHAR = 32;

    final DatabaseSchema schema;
    final StatementContext context;
    final ConstantPool constants = new ConstantPool();
    final TypeCoercion coercion = new TypeCoercion(this);
    final PortableExpressionTranslator terms = new PortableExpressionTranslator(this);
    final PortableQueryTranslator queries = new PortableQueryTranslator(this);
    final ZeroDivisorConditions zeroDivisors = new ZeroDivisorConditions(this);
    private final StatementSemantics semantics;

    private final List<@Nullable Object> parameters;
    private final Map<Integer, PortableType> expected = new HashMap<>();
    private final List<QueryPlan.Read> reads = new ArrayList<>();
    private final Map<String, List<String>> sameRow = new HashMap<>();
    private int aliases;
    private int parametersMet;
    private int depth;

    /** Parameters that the list lacks count as NULL, which is enough to describe a statement. */
    public StatementCompilation(DatabaseSchema schema, List<@Nullable Object> parameters, StatementContext context) {
        this(schema, parameters, context, context.semantics());
    }

    public StatementCompilation(
            DatabaseSchema schema,
            List<@Nullable Object> parameters,
            StatementContext context,
            StatementSemantics semantics) {
        this.semantics = semantics;
        this.schema = schema;
        this.parameters = parameters;
        this.context = context;
    }

    /**
     * Translates a query so that the order of its rows depends only on their values.
     *
     * @param maxRows the most rows wanted, or 0 for all
     */
    public QueryPlan query(QueryExpression query, long maxRows) {
        return plan(queries.outermost(query, maxRows));
    }

    /**
     * Plans the query behind an UPDATE or DELETE. It returns the whole rows that meet the condition, in a fixed order,
     * each followed by the new values for the target columns.
     */
    public QueryPlan rows(
            TableDefinition table,
            String alias,
            @Nullable Expression where,
            List<Expression> values,
            List<ColumnDefinition> targets) {
        SelectTranslator select = SelectTranslator.ofRows(this, table, alias, where, values, targets);
        return plan(new QueryPlan.Outermost(
                select.ordered(), select.outputs(), select.estimate(), null, select.isByKeyAlone(), select.copied()));
    }

    /**
     * Translates an expression that reads no table, such as a default or a check.
     *
     * @param target the column that takes the value, or null if the expression is a condition
     * @param fields the columns that it may name, which stand for the values of {@code row}
     * @param work receives the expression's cost, to be passed to {@link #values}
     */
    public TypedTerm value(
            Expression expression,
            @Nullable ColumnDefinition target,
            List<ColumnDefinition> fields,
            @Nullable Object[] row,
            List<CostBound.Estimate> work) {
        ColumnScope columnScope = new ColumnScope(new TableNameScope(schema), null);
        for (int i = 0; i < fields.size(); i++) {
            TypedTerm term = constants.typed(PortableType.of(fields.get(i).type()), row[i]);
            columnScope.entries.add(new ColumnScope.Entry(null, fields.get(i).name(), term, false));
        }
        TypedTerm term = target == null ? terms.condition(expression, columnScope) : terms.of(expression, columnScope);
        work.add(sizes -> columnScope.once(sizes, 1));
        return target == null ? term : assigned(term, target);
    }

    /** Plans the query that evaluates some terms, and returns them as one row. */
    public QueryPlan values(List<TypedTerm> values, List<CostBound.Estimate> work) {
        List<TranslatedQuery.Output> outputs = values.stream()
                .map(term -> new TranslatedQuery.Output("", term))
                .toList();
        String sql = "SELECT " + TranslatedQuery.list(values) + " FROM " + FromTranslator.ONE_ROW;
        return plan(new QueryPlan.Outermost(
                sql,
                outputs,
                sizes -> {
                    List<CostBound> all =
                            work.stream().map(each -> each.of(sizes)).toList();
                    return new CostBound(
                            1,
                            all.stream().mapToDouble(CostBound::steps).sum(),
                            all.stream().mapToDouble(CostBound::bytes).sum());
                },
                null,
                false,
                null));
    }

    /** Whether the plan is right for any parameters of the same types, and so may be cached. */
    public boolean isReusable() {
        return !constants.isSpecific();
    }

    /** Describes each parameter by the type that its place in the statement suggests. */
    public List<ResultColumn> describeParameters(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> expected.getOrDefault(i, PortableType.NULL).describe("?" + (i + 1)))
                .toList();
    }

    boolean usesCurrentRules() {
        return semantics.currentRules();
    }

    ConnectionTimeZone zone() {
        return semantics.zone();
    }

    boolean isOutsideUtc() {
        return !semantics.zone().isUtc();
    }

    /** A value as a constant of a type. */
    TypedTerm converted(PortableType type, @Nullable Object value) {
        return converted(type, type.declared(), value);
    }

    TypedTerm converted(PortableType type, DeclaredType declared, @Nullable Object value) {
        return constants.typed(type, PortableConversions.to(declared, value, semantics));
    }

    AgreedValueSource draws() {
        constants.markSpecific();
        return context.draws();
    }

    /** Charges the steps and checks the memory for a term's SQL, and returns the term. */
    TypedTerm charged(TypedTerm term) {
        context.spend(term.sql().length() / CHARS_PER_STEP);
        context.memory().requireRoom((double) term.sql().length() * BYTES_PER_CHAR);
        return term;
    }

    TypedTerm assigned(TypedTerm term, ColumnDefinition target) {
        if (term.constant() != null && term.constant().parameter >= 0) {
            expect(term.constant().parameter, PortableType.of(target.type()));
        }
        return term.type().padded() ? TextFunctionTranslator.of(term) : term;
    }

    /** How many references to parameters have been translated so far. */
    int parametersMet() {
        return parametersMet;
    }

    TypedTerm parameter(int index) {
        parametersMet++;
        return constants.given(index < parameters.size() ? parameters.get(index) : null, index);
    }

    void expect(int parameter, PortableType type) {
        expected.put(parameter, type);
    }

    TypedTerm number(String text) {
        BigDecimal number = PortableConversions.decimal(text);
        int bits = number.scale() == 0 && text.indexOf('.') < 0
                ? number.unscaledValue().bitLength()
                : Long.SIZE;
        return constants.given(
                bits < Integer.SIZE
                        ? (Object) number.intValue()
                        : bits < Long.SIZE ? (Object) number.longValue() : number,
                -1);
    }

    String alias() {
        if (++aliases > MAX_SOURCES) {
            throw SqlError.limit("the tables and subqueries of a statement with its views written out", MAX_SOURCES);
        }
        return "t" + aliases;
    }

    /**
     * Notes the aliases of a join in parentheses. HSQLDB treats such a join as one table when it is seen from outside.
     */
    void readAsOneRow(List<String> joined) {
        joined.forEach(alias -> sameRow.put(alias, joined));
    }

    /** The aliases whose columns an engine reads together with this one's. */
    List<String> sameRow(String alias) {
        return sameRow.getOrDefault(alias, List.of(alias));
    }

    void reads(QueryPlan.Read read) {
        reads.add(read);
    }

    <T> T deeper(Supplier<T> part) {
        if (++depth > MAX_DEPTH) {
            throw SqlError.limit("nested or chained operations", MAX_DEPTH);
        }
        T made = part.get();
        depth--;
        return made;
    }

    private QueryPlan plan(QueryPlan.Outermost result) {
        List<String> conditions = zeroDivisors.takeSince(0);
        SqlTemplate query = question(result.sql());
        return new QueryPlan(
                query,
                conditions.isEmpty()
                        ? null
                        : question("SELECT 1 FROM " + FromTranslator.ONE_ROW + " WHERE "
                                + ZeroDivisorConditions.either(conditions)),
                result,
                List.copyOf(reads));
    }

    private SqlTemplate question(String marked) {
        context.memory().requireRoom((double) marked.length() * BYTES_PER_CHAR);
        context.spend(TranslatedQuery.checked(marked).length() / StatementContext.BYTES_PER_STEP);
        context.afford(ParsingCost.steps(marked));
        SqlTemplate template = constants.resolve(marked);
        // HSQLDB's work grows with the square of the parameters.
        context.afford((double) template.parameters() * template.parameters() / StatementContext.BYTES_PER_STEP);
        return template;
    }
}
