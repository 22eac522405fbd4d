package io.quorate.sql.portable.translate;

import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates the aggregates and the GROUP BY of one SELECT. It checks by itself that every column is grouped or
 * aggregated, since the engines allow different things.
 *
 * <p>Until the keys are known, the argument of an aggregate stands in the SQL as a mark such as {@code @a0@}, and
 * {@code COUNT(*)} as <code>@*@</code>. {@link #over} resolves the marks.
 */
final class GroupByTranslator {
    /** The digits of a count. No table, and no join that is admitted, has more rows than they can express. */
    private static final int COUNT_DIGITS = 12;

    private static final PortableType COUNT = new PortableType(SqlType.BIGINT, COUNT_DIGITS, 0);

    private final StatementCompilation compilation;
    private final ColumnScope columnScope;
    private final List<TypedTerm> arguments = new ArrayList<>();
    private final List<TypedTerm> keys = new ArrayList<>();
    private final List<TypedTerm> distinctArguments = new ArrayList<>();

    /** The conditions under which the keys, or the arguments of the aggregates, divide by zero. */
    final List<String> zeroDivisors = new ArrayList<>();

    private boolean grouped;

    /**
     * If a key is more than a plain column, the alias of a subquery that computes the keys. Engines do not reliably
     * match an expression in the select list with the same one in GROUP BY.
     */
    private @Nullable String inner;

    GroupByTranslator(StatementCompilation compilation, ColumnScope columnScope) {
        this.compilation = compilation;
        this.columnScope = columnScope;
    }

    boolean isGrouped() {
        return grouped;
    }

    List<TypedTerm> keys() {
        return keys;
    }

    /** The keys, and then the arguments of the aggregates. */
    List<TypedTerm> inputs() {
        return Stream.concat(keys.stream(), arguments.stream()).toList();
    }

    List<TypedTerm> distinctArguments() {
        return distinctArguments;
    }

    boolean computesKeys() {
        return inner != null;
    }

    /** Groups by these terms; with none, the rows are one group. */
    void by(List<TypedTerm> terms) {
        grouped = true;
        for (TypedTerm term : terms) {
            if (term.sql().contains("SELECT ") || term.sql().contains("@") || columnScope.isOuterUsedBy(term.sql())) {
                throw DialectErrors.unsupported("A subquery, an aggregate or an outer column in GROUP BY");
            }
            if (keys.stream().noneMatch(key -> key.sql().equals(term.sql()))) {
                keys.add(term);
            }
        }
        if (keys.stream().anyMatch(key -> key.origin() == null)) {
            inner = compilation.alias();
        }
    }

    /**
     * Adds as keys the used columns of each table whose whole primary key is among the keys. They change no group, and
     * SQL allows them to be named.
     */
    void addDependents(List<FromTranslator.Member> members, String used) {
        for (FromTranslator.Member member : members) {
            if (!keys.isEmpty()
                    && !member.primaryKey().isEmpty()
                    && member.primaryKey().stream().allMatch(this::isKey)) {
                member.columns().stream()
                        .filter(column -> used.contains(column.sql()) && !isKey(column))
                        .forEach(keys::add);
            }
        }
    }

    TypedTerm aggregate(Expression.Aggregate call) {
        String name = call.function();
        if (call.window() != null) {
            throw DialectErrors.unsupported("A window function");
        }
        if (call.arguments().size() != 1
                && !(name.equals("COUNT") && call.arguments().isEmpty())) {
            throw DialectErrors.unsupported(
                    "The aggregate " + name + " with " + call.arguments().size() + " arguments");
        }
        grouped = true;
        if (call.arguments().isEmpty() && call.filter() == null) {
            return TypedTerm.cast("@*@", COUNT);
        }
        TypedTerm value = argument(call);
        String of = (call.distinct() ? "(DISTINCT " : "(") + value.sql() + ")";
        return switch (name) {
            case "COUNT" -> TypedTerm.cast("COUNT" + of, COUNT);
            case "SUM" -> sum(value, of);
            case "AVG" ->
                ArithmeticTranslator.quotient(
                        sum(value, of), TypedTerm.cast("COUNT" + of, COUNT), compilation.usesCurrentRules());
            case "MIN", "MAX" -> extreme(name, value);
            case "EVERY", "BOOL_AND" ->
                extreme("MIN", compilation.coercion.toFamilyOf(PortableType.BOOLEAN, value, name));
            case "BOOL_OR" -> extreme("MAX", compilation.coercion.toFamilyOf(PortableType.BOOLEAN, value, name));
            default -> throw DialectErrors.unsupported("The aggregate " + name);
        };
    }

    /**
     * Returns the HAVING condition, with an aggregate that is always true added if the select list has none. Without
     * GROUP BY, only an aggregate tells an engine that all rows are one group. It also keeps HSQLDB from finding the
     * groups by one index and their order by another, which loses rows.
     */
    @Nullable
    TypedTerm having(@Nullable TypedTerm having, List<TypedTerm> list) {
        boolean unsaid = grouped
                && (keys.isEmpty() || compilation.usesCurrentRules())
                && list.stream().noneMatch(term -> term.sql().contains("@"));
        return unsaid ? TypedTerm.test("@*@ >= 0" + (having == null ? "" : " AND " + having.sql())) : having;
    }

    /**
     * Rewrites a term of the select list, HAVING or ORDER BY to refer to the groups, and refuses it if it names an
     * ungrouped column.
     */
    TypedTerm over(TypedTerm term) {
        if (!grouped) {
            return term;
        }
        String sql = marked(term.sql());
        if (columnScope.isUsedBy(sql)) {
            String column = columnScope.entries.stream()
                    .filter(entry -> sql.contains(entry.term().sql()))
                    .map(ColumnScope.Entry::name)
                    .findFirst()
                    .orElse("");
            throw new SqlError("42803", "The column " + column + " must be in GROUP BY, or inside an aggregate.");
        }
        StringBuilder resolved = new StringBuilder();
        String[] parts = sql.split("@", -1);
        for (int i = 0; i < parts.length; i++) {
            resolved.append(i % 2 == 0 ? parts[i] : resolve(parts[i]));
            if (resolved.length() > TypedTerm.MAX_CHARS) {
                break;
            }
        }
        return term.withSql(resolved.toString());
    }

    /** Whether some SQL names the query's columns only within keys and aggregates. */
    boolean covers(String sql) {
        return !columnScope.isUsedBy(marked(sql));
    }

    /** Returns the SQL from FROM to the end of GROUP BY. */
    String around(String from) {
        if (keys.isEmpty()) {
            return from;
        }
        String by = " GROUP BY "
                + TranslatedQuery.join(IntStream.range(0, keys.size()).mapToObj(i -> resolve("k" + i)), ", ");
        if (inner == null) {
            return from + by;
        }
        String rows = "SELECT " + TranslatedQuery.list(inputs()) + from;
        if (columnScope.isOuterUsedBy(rows)) {
            throw DialectErrors.unsupported("GROUP BY an expression in a subquery that names outer columns");
        }
        return " FROM (" + rows + ") " + inner + by;
    }

    /** The text with a mark in the place of each key. */
    private String marked(String text) {
        String sql = text;
        for (TypedTerm key : keys.stream()
                .sorted(Comparator.comparingInt(key -> -key.sql().length()))
                .toList()) {
            sql = key.constant() != null ? sql : sql.replace(key.sql(), "@k" + keys.indexOf(key) + "@");
        }
        return sql;
    }

    private String resolve(String mark) {
        if (mark.equals("*")) {
            return "COUNT(*)";
        }
        int index = Integer.parseInt(mark.substring(1));
        boolean isKey = mark.charAt(0) == 'k';
        return inner == null
                ? (isKey ? keys : arguments).get(index).sql()
                : inner + "." + TranslatedQuery.name(index + (isKey ? 0 : keys.size()));
    }

    private boolean isKey(TypedTerm column) {
        return keys.stream().anyMatch(key -> key.sql().equals(column.sql()));
    }

    /**
     * Translates an aggregate's argument, and returns a mark for it. The mark keeps {@link #over} from treating the
     * columns in it as ungrouped.
     */
    private TypedTerm argument(Expression.Aggregate call) {
        columnScope.grouping = null;
        int mark = compilation.zeroDivisors.mark();
        TypedTerm value = call.arguments().isEmpty()
                ? compilation.number("1")
                : compilation.terms.of(call.arguments().get(0), columnScope);
        if (value.type().family() == PortableType.Family.NULL) {
            value = compilation.constants.typed(PortableType.INTEGER, null);
        }
        if (call.filter() != null) {
            List<String> divisions = compilation.zeroDivisors.takeSince(mark);
            String filter =
                    compilation.terms.condition(call.filter(), columnScope).sql();
            compilation.zeroDivisors.addWhere(() -> filter, divisions);
            value = TypedTerm.cast("CASE WHEN " + filter + " THEN " + value.sql() + " END", value.type());
        }
        zeroDivisors.addAll(compilation.zeroDivisors.takeOfRowsSince(mark));
        if (call.distinct()) {
            distinctArguments.add(value);
        }
        columnScope.grouping = this;
        if (columnScope.isOuterUsedBy(value.sql()) || value.sql().contains("SELECT ")) {
            throw DialectErrors.unsupported("A subquery or an outer column inside an aggregate");
        }
        String sql = value.sql();
        int index = IntStream.range(0, arguments.size())
                .filter(i -> arguments.get(i).sql().equals(sql))
                .findFirst()
                .orElse(arguments.size());
        if (index == TranslatedQuery.MAX_COLUMNS) {
            throw SqlError.limit("the aggregates of a query", TranslatedQuery.MAX_COLUMNS);
        }
        if (index == arguments.size()) {
            arguments.add(value);
        }
        return TypedTerm.of("@a" + index + "@", value.type()).noLongerThan(List.of(value));
    }

    private static TypedTerm sum(TypedTerm value, String of) {
        PortableType type = ArithmeticTranslator.exact(value, "SUM or AVG").type();
        SqlType name = type.isInteger() && type.name() != SqlType.BIGINT ? SqlType.BIGINT : SqlType.NUMERIC;
        return TypedTerm.cast(
                "SUM" + of,
                PortableType.exact(name, type.whole() + COUNT_DIGITS, type.scale())
                        .computedFrom(type));
    }

    private static TypedTerm extreme(String name, TypedTerm value) {
        String sql = value.sql();
        return switch (value.type().family()) {
            case BOOLEAN -> TypedTerm.test(name + "(" + value.asNumber() + ") = 1");
            case BINARY, UUID ->
                throw DialectErrors.unsupported(
                        name + " of " + value.type().name().sqlName());
            default -> TypedTerm.of(name + "(" + sql + ")", value.type()).noLongerThan(List.of(value));
        };
    }
}
