package io.quorate.sql.portable;

import io.quorate.jdbc.protocol.SqlType;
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
final class Grouping {
    /** The digits of a count. No table, and no join that is admitted, has more rows than they can express. */
    private static final int COUNT_DIGITS = 12;

    private static final Type COUNT = new Type(SqlType.BIGINT, COUNT_DIGITS, 0);

    private final Compilation compilation;
    private final Frame frame;
    private final List<Term> arguments = new ArrayList<>();
    private final List<Term> keys = new ArrayList<>();
    private final List<Term> distinctArguments = new ArrayList<>();

    /** The conditions under which the keys, or the arguments of the aggregates, divide by zero. */
    final List<String> zeroDivisors = new ArrayList<>();

    private boolean grouped;

    /**
     * If a key is more than a plain column, the alias of a subquery that computes the keys. Engines do not reliably
     * match an expression in the select list with the same one in GROUP BY.
     */
    private @Nullable String inner;

    Grouping(Compilation compilation, Frame frame) {
        this.compilation = compilation;
        this.frame = frame;
    }

    boolean isGrouped() {
        return grouped;
    }

    List<Term> keys() {
        return keys;
    }

    /** The keys, and then the arguments of the aggregates. */
    List<Term> inputs() {
        return Stream.concat(keys.stream(), arguments.stream()).toList();
    }

    List<Term> distinctArguments() {
        return distinctArguments;
    }

    boolean computesKeys() {
        return inner != null;
    }

    /** Groups by these terms; with none, the rows are one group. */
    void by(List<Term> terms) {
        grouped = true;
        for (Term term : terms) {
            if (term.sql().contains("SELECT ") || term.sql().contains("@") || frame.isOuterUsedBy(term.sql())) {
                throw Refusal.of("A subquery, an aggregate or an outer column in GROUP BY");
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
    void addDependents(List<Sources.Member> members, String used) {
        for (Sources.Member member : members) {
            if (!keys.isEmpty()
                    && !member.primaryKey().isEmpty()
                    && member.primaryKey().stream().allMatch(this::isKey)) {
                member.columns().stream()
                        .filter(column -> used.contains(column.sql()) && !isKey(column))
                        .forEach(keys::add);
            }
        }
    }

    Term aggregate(Expression.Aggregate call) {
        String name = call.function();
        if (call.window() != null) {
            throw Refusal.of("A window function");
        }
        if (call.arguments().size() != 1
                && !(name.equals("COUNT") && call.arguments().isEmpty())) {
            throw Refusal.of(
                    "The aggregate " + name + " with " + call.arguments().size() + " arguments");
        }
        grouped = true;
        if (call.arguments().isEmpty() && call.filter() == null) {
            return Term.cast("@*@", COUNT);
        }
        Term value = argument(call);
        String of = (call.distinct() ? "(DISTINCT " : "(") + value.sql() + ")";
        return switch (name) {
            case "COUNT" -> Term.cast("COUNT" + of, COUNT);
            case "SUM" -> sum(value, of);
            case "AVG" -> Numbers.quotient(sum(value, of), Term.cast("COUNT" + of, COUNT), compilation.isCorrected());
            case "MIN", "MAX" -> extreme(name, value);
            case "EVERY", "BOOL_AND" -> extreme("MIN", compilation.coercion.like(Type.BOOLEAN, value, name));
            case "BOOL_OR" -> extreme("MAX", compilation.coercion.like(Type.BOOLEAN, value, name));
            default -> throw Refusal.of("The aggregate " + name);
        };
    }

    /**
     * Returns the HAVING condition, with an aggregate that is always true added if the select list has none. Without
     * GROUP BY, only an aggregate tells an engine that all rows are one group. It also keeps HSQLDB from finding the
     * groups by one index and their order by another, which loses rows.
     */
    @Nullable
    Term having(@Nullable Term having, List<Term> list) {
        boolean unsaid = grouped
                && (keys.isEmpty() || compilation.isCorrected())
                && list.stream().noneMatch(term -> term.sql().contains("@"));
        return unsaid ? Term.test("@*@ >= 0" + (having == null ? "" : " AND " + having.sql())) : having;
    }

    /**
     * Rewrites a term of the select list, HAVING or ORDER BY to refer to the groups, and refuses it if it names an
     * ungrouped column.
     */
    Term over(Term term) {
        if (!grouped) {
            return term;
        }
        String sql = marked(term.sql());
        if (frame.isUsedBy(sql)) {
            String column = frame.entries.stream()
                    .filter(entry -> sql.contains(entry.term().sql()))
                    .map(Frame.Entry::name)
                    .findFirst()
                    .orElse("");
            throw new SqlError("42803", "The column " + column + " must be in GROUP BY, or inside an aggregate.");
        }
        StringBuilder resolved = new StringBuilder();
        String[] parts = sql.split("@", -1);
        for (int i = 0; i < parts.length; i++) {
            resolved.append(i % 2 == 0 ? parts[i] : resolve(parts[i]));
            if (resolved.length() > Term.MAX_CHARS) {
                break;
            }
        }
        return term.spelt(resolved.toString());
    }

    /** Whether some SQL names the query's columns only within keys and aggregates. */
    boolean covers(String sql) {
        return !frame.isUsedBy(marked(sql));
    }

    /** Returns the SQL from FROM to the end of GROUP BY. */
    String around(String from) {
        if (keys.isEmpty()) {
            return from;
        }
        String by = " GROUP BY " + Relation.join(IntStream.range(0, keys.size()).mapToObj(i -> resolve("k" + i)), ", ");
        if (inner == null) {
            return from + by;
        }
        String rows = "SELECT " + Relation.list(inputs()) + from;
        if (frame.isOuterUsedBy(rows)) {
            throw Refusal.of("GROUP BY an expression in a subquery that names outer columns");
        }
        return " FROM (" + rows + ") " + inner + by;
    }

    /** The text with a mark in the place of each key. */
    private String marked(String text) {
        String sql = text;
        for (Term key : keys.stream()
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
                : inner + "." + Relation.name(index + (isKey ? 0 : keys.size()));
    }

    private boolean isKey(Term column) {
        return keys.stream().anyMatch(key -> key.sql().equals(column.sql()));
    }

    /**
     * Translates an aggregate's argument, and returns a mark for it. The mark keeps {@link #over} from treating the
     * columns in it as ungrouped.
     */
    private Term argument(Expression.Aggregate call) {
        frame.grouping = null;
        int mark = compilation.zeroDivisors.mark();
        Term value = call.arguments().isEmpty()
                ? compilation.number("1")
                : compilation.terms.of(call.arguments().get(0), frame);
        if (value.type().family() == Type.Family.NULL) {
            value = compilation.constants.typed(Type.INTEGER, null);
        }
        if (call.filter() != null) {
            List<String> divisions = compilation.zeroDivisors.takeSince(mark);
            String filter = compilation.terms.condition(call.filter(), frame).sql();
            compilation.zeroDivisors.addWhere(() -> filter, divisions);
            value = Term.cast("CASE WHEN " + filter + " THEN " + value.sql() + " END", value.type());
        }
        zeroDivisors.addAll(compilation.zeroDivisors.takeOfRowsSince(mark));
        if (call.distinct()) {
            distinctArguments.add(value);
        }
        frame.grouping = this;
        if (frame.isOuterUsedBy(value.sql()) || value.sql().contains("SELECT ")) {
            throw Refusal.of("A subquery or an outer column inside an aggregate");
        }
        String sql = value.sql();
        int index = IntStream.range(0, arguments.size())
                .filter(i -> arguments.get(i).sql().equals(sql))
                .findFirst()
                .orElse(arguments.size());
        if (index == Relation.MAX_COLUMNS) {
            throw SqlError.limit("the aggregates of a query", Relation.MAX_COLUMNS);
        }
        if (index == arguments.size()) {
            arguments.add(value);
        }
        return Term.of("@a" + index + "@", value.type()).within(List.of(value));
    }

    private static Term sum(Term value, String of) {
        Type type = Numbers.exact(value, "SUM or AVG").type();
        SqlType name = type.isInteger() && type.name() != SqlType.BIGINT ? SqlType.BIGINT : SqlType.NUMERIC;
        return Term.cast(
                "SUM" + of,
                Type.exact(name, type.whole() + COUNT_DIGITS, type.scale()).computedFrom(type));
    }

    private static Term extreme(String name, Term value) {
        String sql = value.sql();
        return switch (value.type().family()) {
            case BOOLEAN -> Term.test(name + "(" + value.asNumber() + ") = 1");
            case BINARY, UUID ->
                throw Refusal.of(name + " of " + value.type().name().sqlName());
            default -> Term.of(name + "(" + sql + ")", value.type()).within(List.of(value));
        };
    }
}
