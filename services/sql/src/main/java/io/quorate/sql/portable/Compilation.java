package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Zone;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Draws;
import io.quorate.sql.engine.Semantics;
import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.DataType;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.Query;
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
 * Translates one statement of the portable dialect into a {@link Plan}. It is the entry point of this package, and
 * holds the state that the translators of the statement's parts share.
 *
 * <p>It knows the values of the parameters, and it draws the time, random numbers and sequence values itself, so that
 * an engine sees them only as constants. Translation is charged in steps as it goes. An instance serves one statement
 * on one thread.
 */
public final class Compilation {

    private static final int MAX_DEPTH = 100;
    private static final int MAX_SOURCES = 256;
    private static final int CHARS_PER_STEP = 16;

    /** The heap that an engine in this process needs to parse and plan each character of a statement. */
    private static final int BYTES_PER_CHAR = 32;

    final Schema schema;
    final Context context;
    final Constants constants = new Constants();
    final Coercion coercion = new Coercion(this);
    final Terms terms = new Terms(this);
    final Queries queries = new Queries(this);
    final ZeroDivisors zeroDivisors = new ZeroDivisors(this);
    private final Semantics semantics;

    private final List<@Nullable Object> parameters;
    private final Map<Integer, Type> expected = new HashMap<>();
    private final List<Plan.Read> reads = new ArrayList<>();
    private final Map<String, List<String>> sameRow = new HashMap<>();
    private int aliases;
    private int parametersMet;
    private int depth;

    /** Parameters that the list lacks count as NULL, which is enough to describe a statement. */
    public Compilation(Schema schema, List<@Nullable Object> parameters, Context context) {
        this(schema, parameters, context, context.semantics());
    }

    public Compilation(Schema schema, List<@Nullable Object> parameters, Context context, Semantics semantics) {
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
    public Plan query(Query query, long maxRows) {
        return plan(queries.outermost(query, maxRows));
    }

    /**
     * Plans the query behind an UPDATE or DELETE. It returns the whole rows that meet the condition, in a fixed order,
     * each followed by the new values for the target columns.
     */
    public Plan rows(
            Table table, String alias, @Nullable Expression where, List<Expression> values, List<Field> targets) {
        Select select = Select.ofRows(this, table, alias, where, values, targets);
        return plan(new Plan.Outermost(
                select.ordered(), select.outputs(), select.estimate(), null, select.isByKeyAlone(), select.copied()));
    }

    /**
     * Translates an expression that reads no table, such as a default or a check.
     *
     * @param target the column that takes the value, or null if the expression is a condition
     * @param fields the columns that it may name, which stand for the values of {@code row}
     * @param work receives the expression's cost, to be passed to {@link #values}
     */
    public Term value(
            Expression expression,
            @Nullable Field target,
            List<Field> fields,
            @Nullable Object[] row,
            List<Bound.Estimate> work) {
        Frame frame = new Frame(new Scope(schema), null);
        for (int i = 0; i < fields.size(); i++) {
            Term term = constants.typed(Type.of(fields.get(i).type()), row[i]);
            frame.entries.add(new Frame.Entry(null, fields.get(i).name(), term, false));
        }
        Term term = target == null ? terms.condition(expression, frame) : terms.of(expression, frame);
        work.add(sizes -> frame.once(sizes, 1));
        return target == null ? term : assigned(term, target);
    }

    /** Plans the query that evaluates some terms, and returns them as one row. */
    public Plan values(List<Term> values, List<Bound.Estimate> work) {
        List<Relation.Output> outputs =
                values.stream().map(term -> new Relation.Output("", term)).toList();
        String sql = "SELECT " + Relation.list(values) + " FROM " + Sources.ONE_ROW;
        return plan(new Plan.Outermost(
                sql,
                outputs,
                sizes -> {
                    List<Bound> all = work.stream().map(each -> each.of(sizes)).toList();
                    return new Bound(
                            1,
                            all.stream().mapToDouble(Bound::steps).sum(),
                            all.stream().mapToDouble(Bound::bytes).sum());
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
    public List<Column> describeParameters(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> expected.getOrDefault(i, Type.NULL).describe("?" + (i + 1)))
                .toList();
    }

    boolean isCorrected() {
        return semantics.corrected();
    }

    Zone zone() {
        return semantics.zone();
    }

    boolean isOutsideUtc() {
        return !semantics.zone().isUtc();
    }

    /** A value as a constant of a type. */
    Term converted(Type type, @Nullable Object value) {
        return converted(type, type.declared(), value);
    }

    Term converted(Type type, DataType declared, @Nullable Object value) {
        return constants.typed(type, Conversions.to(declared, value, semantics));
    }

    Draws draws() {
        constants.markSpecific();
        return context.draws();
    }

    /** Charges the steps and checks the memory for a term's SQL, and returns the term. */
    Term charged(Term term) {
        context.spend(term.sql().length() / CHARS_PER_STEP);
        context.memory().requireRoom((double) term.sql().length() * BYTES_PER_CHAR);
        return term;
    }

    Term assigned(Term term, Field target) {
        if (term.constant() != null && term.constant().parameter >= 0) {
            expect(term.constant().parameter, Type.of(target.type()));
        }
        return term.type().padded() ? Texts.of(term) : term;
    }

    /** How many references to parameters have been translated so far. */
    int parametersMet() {
        return parametersMet;
    }

    Term parameter(int index) {
        parametersMet++;
        return constants.given(index < parameters.size() ? parameters.get(index) : null, index);
    }

    void expect(int parameter, Type type) {
        expected.put(parameter, type);
    }

    Term number(String text) {
        BigDecimal number = Conversions.decimal(text);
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

    void reads(Plan.Read read) {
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

    private Plan plan(Plan.Outermost result) {
        List<String> conditions = zeroDivisors.takeSince(0);
        Question query = question(result.sql());
        return new Plan(
                query,
                conditions.isEmpty()
                        ? null
                        : question("SELECT 1 FROM " + Sources.ONE_ROW + " WHERE " + ZeroDivisors.either(conditions)),
                result,
                List.copyOf(reads));
    }

    private Question question(String marked) {
        context.memory().requireRoom((double) marked.length() * BYTES_PER_CHAR);
        context.spend(Relation.checked(marked).length() / Context.BYTES_PER_STEP);
        context.afford(Nesting.steps(marked));
        Question question = constants.resolve(marked);
        // HSQLDB's work grows with the square of the parameters.
        context.afford((double) question.parameters() * question.parameters() / Context.BYTES_PER_STEP);
        return question;
    }
}
