package io.quorate.sql.h2.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.engine.LikePattern;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.engine.StatementMemory;
import io.quorate.sql.schema.DatabaseSchema;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.AllowedFunctions;
import io.quorate.sql.syntax.DeclaredType;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.QueryExpression;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.SqlToken;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Translates the expressions of one statement into H2's SQL, wrapped in the guards that {@link StatementShapes} found.
 * It also counts the statement's characters and operations, from which the cost of preparing it and of each row
 * follows.
 *
 * <p>The length of the SQL is charged in steps, so changing what is written can change how an existing log replays.
 */
public final class H2ExpressionTranslator {
    /** The name of a table with one row, which the engine creates for translated statements to use. */
    public static final String ONE_ROW = "$one";

    static final int MAX_DEPTH = 200;

    /**
     * The SQL functions that {@code MeteredDeterministicFunctions} replaces, each by a method with the same name in lower
     * case.
     */
    private static final Set<String> REPLACED = Set.of(
            "RAND", "UPPER", "LOWER", "CONCAT", "REPLACE", "REPEAT", "LPAD", "RPAD", "LOCATE", "POWER", "EXP", "LN",
            "LOG10", "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "ATAN2");

    private static final int MAX_CHARS = 1 << 23;
    private static final int MAX_REPARSED_CHARS = 1 << 21;
    private static final int PREPARED_BYTES_PER_CHAR = 8;
    private static final int OPERATIONS_PER_STEP = 64;
    private static final int CONSTANTS_PER_STEP = 512;

    /** The columns named so far. */
    final List<Expression.ColumnName> named = new ArrayList<>();

    /** How many of the parts written so far may give another value at each evaluation. */
    int volatileParts;

    /** Whether the rows of the SELECT that is being written come in an order that the statement has asked for. */
    boolean rowsAreOrdered;

    final StatementShapes shapes;

    /** Whether to write the statement by the {@linkplain io.quorate.sql.engine.StatementSemantics#currentRules corrected rules}. */
    final boolean currentRules;

    private final DatabaseSchema schema;
    private final List<@Nullable Object> parameters;
    private final boolean stored;
    private final H2QueryTranslator queries = new H2QueryTranslator(this);
    private int depth;
    private int operations;
    private int constants;
    private long chars;
    private long reparsedChars;
    private int extraWeight;
    private boolean dependsOnValues;

    /** @param stored whether H2 will keep the SQL in its schema, as a default, a generated column or a check */
    public H2ExpressionTranslator(
            DatabaseSchema schema,
            List<@Nullable Object> parameters,
            StatementShapes shapes,
            boolean stored,
            boolean currentRules) {
        this.currentRules = currentRules;
        this.shapes = shapes;
        this.schema = schema;
        this.parameters = parameters;
        this.stored = stored;
    }

    /** The SQL name of a method of {@code MeteredDeterministicFunctions}. No client can write such a name. */
    public static String builtin(String method) {
        return SqlToken.quoted("$" + method);
    }

    /** A type as H2 is given it. Large objects become plain strings, so that they can be sorted. */
    public static String type(DeclaredType type) {
        return switch (type.type()) {
            case CLOB -> "VARCHAR(" + type.size() + ")";
            case BLOB -> "VARBINARY(" + type.size() + ")";
            default -> type.sql();
        };
    }

    public static String next(String counter) {
        return builtin("next") + "(" + SqlToken.literal(counter) + ")";
    }

    public static SqlError tooComplex() {
        return new SqlError("54001", "The statement is too complex to plan. Nest fewer views and subqueries.");
    }

    static SqlError tooDeep() {
        return SqlError.limit("nested or chained operations", MAX_DEPTH);
    }

    /** The steps that each visited row costs, since H2 may evaluate all that was written for each. */
    int stepsPerRow() {
        int arithmetic = (int) Math.min(arithmeticSteps(), StatementContext.STATEMENT_STEPS);
        return 1 + operations / OPERATIONS_PER_STEP + constants / CONSTANTS_PER_STEP + extraWeight + arithmetic;
    }

    /** What H2's parsing and folding of constants cost, beyond reading the text once. */
    long preparingSteps() {
        return 2 * reparsedChars + arithmeticSteps();
    }

    private long arithmeticSteps() {
        return shapes.operations.steps() + (currentRules ? shapes.guards.quotients.steps() : 0);
    }

    /** About the heap that H2 needs for the statement, with its views written out. */
    long preparingBytes() {
        return ((long) operations + constants) * StatementMemory.TOKEN_BYTES
                + (chars + reparsedChars) * PREPARED_BYTES_PER_CHAR;
    }

    int operations() {
        return operations;
    }

    /** Whether other values of the parameters could have given another text. */
    boolean dependsOnValues() {
        return dependsOnValues;
    }

    void requireExtraStepsPerRow(int steps) {
        extraWeight = Math.max(extraWeight, steps);
    }

    H2QueryTranslator queries() {
        return queries;
    }

    String clause(String keyword, @Nullable Expression expression, TableNameScope scope) {
        return expression == null ? "" : " " + keyword + " " + write(expression, scope);
    }

    String list(List<Expression> expressions, TableNameScope scope) {
        List<String> parts = new ArrayList<>(expressions.size());
        for (Expression expression : expressions) {
            parts.add(write(expression, scope));
        }
        return String.join(", ", parts);
    }

    public String write(Expression expression, TableNameScope scope) {
        return deeper(() -> {
            String leaf = leaf(expression);
            if (leaf != null) {
                count(leaf);
            }
            return shapes.guards.around(expression, leaf == null ? composite(expression, scope) : leaf);
        });
    }

    /**
     * Writes a nested part, and limits the depth so that no replica's stack overflows. The parser's own limit is not
     * enough: views add depth, and a chain of operators is as deep as it is long.
     */
    String deeper(Supplier<String> part) {
        if (++depth > MAX_DEPTH) {
            throw tooDeep();
        }
        String sql = part.get();
        depth--;
        return sql;
    }

    void count(String text) {
        count(text.length() + 4);
    }

    void count(int length) {
        chars += length;
        reparsedChars += (long) length * queries.reparses();
        if (reparsedChars > MAX_REPARSED_CHARS) {
            throw tooComplex();
        }
        if (chars > MAX_CHARS) {
            throw SqlError.limit("the characters of a statement with its views written out", MAX_CHARS);
        }
    }

    private @Nullable String leaf(Expression expression) {
        if (expression instanceof Expression.ColumnName column) {
            operations++;
            named.add(column);
            return (column.table() == null ? "" : SqlToken.quoted(column.table()) + ".")
                    + SqlToken.quoted(column.name());
        }
        if (expression instanceof Expression.Word words) {
            constants++;
            return words.sql();
        }
        if (expression instanceof Expression.Text text) {
            constants++;
            return SqlToken.literal(text.value());
        }
        if (expression instanceof Expression.Parameter parameter) {
            constants++;
            return "?" + (parameter.index() + 1);
        }
        if (expression instanceof Expression.Now now) {
            return "CAST(" + builtin(stored ? "later" : "now") + "() AS " + type(now.type()) + ")";
        }
        if (expression instanceof Expression.NextValue draw) {
            if (!schema.sequences().containsKey(draw.sequence())) {
                throw DatabaseSchema.noSequence(draw.sequence());
            }
            volatileParts++;
            return next(DatabaseSchema.counter(draw.sequence()));
        }
        return null;
    }

    private String composite(Expression expression, TableNameScope scope) {
        operations++;
        String phrase = new PlainExpressionWriter(part -> write(part, scope), rowsAreOrdered)
                .write(shapes.guards.comparesEach(expression) ? withAll(expression) : expression);
        if (phrase != null) {
            return phrase;
        }
        if (expression instanceof Expression.Call call) {
            return function(call.function()) + "(" + list(call.arguments(), scope) + ")";
        }
        if (expression instanceof Expression.NewText text) {
            return builtin("text") + "(" + write(text.value(), scope) + ")";
        }
        if (expression instanceof Expression.Cast cast) {
            return cast(cast, scope);
        }
        if (expression instanceof Expression.Like like) {
            return like(like, scope);
        }
        if (expression instanceof Expression.RowIn in) {
            return "(" + rowIn(in, scope) + ")";
        }
        volatileParts++;
        if (expression instanceof Expression.Subquery subquery) {
            return "(" + queries.write(subquery.query(), scope, H2QueryTranslator.Use.SUBQUERY) + ")";
        }
        Expression.Quantified rows = (Expression.Quantified) expression;
        return (rows.all() ? "ALL (" : "ANY (") + queries.write(rows.query(), scope, H2QueryTranslator.Use.COUNTED)
                + ")";
    }

    /** The same test as IN or "= ANY" with a subquery, in a form for which H2 goes through all the values. */
    private static Expression withAll(Expression test) {
        if (test instanceof Expression.In in && in.candidates() instanceof Expression.Subquery rows) {
            Expression absent = differsFromAll(in.value(), rows.query());
            return in.negated() ? absent : new Expression.Prefixed("NOT", absent);
        }
        return test instanceof Expression.Comparison any
                        && any.operator().equals("=")
                        && any.right() instanceof Expression.Quantified rows
                        && !rows.all()
                ? new Expression.Prefixed("NOT", differsFromAll(any.left(), rows.query()))
                : test;
    }

    private static Expression differsFromAll(Expression value, QueryExpression query) {
        return new Expression.Comparison(value, "<>", new Expression.Quantified(true, query));
    }

    private String function(String name) {
        if (AllowedFunctions.isRandom(name)) {
            volatileParts++;
        }
        return switch (name) {
            case "||" -> builtin("append");
            case "CONCAT_WS" -> builtin("join");
            case "RANDOM_UUID" -> builtin("uuid");
            default -> REPLACED.contains(name) ? builtin(name.toLowerCase(Locale.ROOT)) : name;
        };
    }

    private String cast(Expression.Cast cast, TableNameScope scope) {
        DeclaredType type = cast.type();
        String sql = "CAST(" + write(cast.value(), scope) + " AS " + type(type) + ")";
        if (type.type() == SqlType.CHAR || type.type() == SqlType.BINARY) {
            operations += type.size() * OPERATIONS_PER_STEP / StatementContext.BYTES_PER_STEP;
            return sql;
        }
        return type.isText() ? builtin("text") + "(" + sql + ")" : sql;
    }

    /**
     * Writes an IN on rows as ANDs and ORs. H2's own version mixes up a row's columns in an index, and treats a row
     * with one NULL as wholly unknown.
     */
    private String rowIn(Expression.RowIn in, TableNameScope scope) {
        List<Expression> own = in.row().values();
        List<Expression> firsts = new ArrayList<>();
        StringJoiner any = new StringJoiner(" OR ", "(", ")").setEmptyValue("FALSE");
        for (Expression candidate : in.candidates()) {
            if (!(candidate instanceof Expression.Row row) || row.values().size() != own.size()) {
                throw new SqlError("21S02", "Each entry after IN must be a row of " + own.size() + " values.");
            }
            StringJoiner all = new StringJoiner(" AND ", "(", ")");
            for (int i = 0; i < own.size(); i++) {
                all.add("(" + write(own.get(i), scope) + ") = ("
                        + write(row.values().get(i), scope) + ")");
            }
            any.add(all.toString());
            firsts.add(row.values().get(0));
        }
        // The test of the first column is redundant, but lets H2 use an index.
        return "(" + write(own.get(0), scope) + ") IN (" + list(firsts, scope) + ") AND " + any;
    }

    /**
     * Writes LIKE. H2's own can use an index, but backtracks without bound, so it is used only for a plain prefix, or
     * for a literal without wildcards. H2 treats the latter as an equality, in which the padding of a CHAR does not
     * count.
     */
    private String like(Expression.Like like, TableNameScope scope) {
        String value = write(like.value(), scope);
        String pattern = write(like.pattern(), scope);
        String escape = write(like.escape(), scope);
        if (like.ignoresCase()) {
            String lower = builtin("lower");
            return builtin("like") + "(" + lower + "(" + value + "), " + lower + "(" + pattern + "), " + lower + "("
                    + escape + "))";
        }
        return known(like.pattern()) instanceof String text
                        && known(like.escape()) instanceof String mark
                        && (LikePattern.isPrefix(text, mark)
                                || (currentRules
                                        && like.pattern() instanceof Expression.Text
                                        && LikePattern.isPlain(text, mark)))
                ? "(" + value + " LIKE " + pattern + " ESCAPE " + escape + ")"
                : builtin("like") + "(" + value + ", " + pattern + ", " + escape + ")";
    }

    private @Nullable Object known(Expression expression) {
        if (expression instanceof Expression.Parameter parameter) {
            dependsOnValues = true;
            return parameter.index() < parameters.size() ? parameters.get(parameter.index()) : null;
        }
        return expression instanceof Expression.Text text ? text.value() : null;
    }
}
