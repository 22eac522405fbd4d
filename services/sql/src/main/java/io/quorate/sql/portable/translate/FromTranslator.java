package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates the FROM clause of one SELECT. It puts the columns into the {@link ColumnScope}, and records each table or
 * subquery as a member for the cost bound.
 */
final class FromTranslator {
    static final String ONE_ROW = "(VALUES (1)) one (x)";

    /** Limits a join, because the engines' planners search through the possible orders of its tables. */
    private static final int MAX_JOINED = 24;

    /** One entry of FROM. Exactly one of {@code table} and {@code rows} is set, the latter for a view or a subquery. */
    record Member(
            String alias,
            List<TypedTerm> columns,
            @Nullable TableDefinition table,
            @Nullable TranslatedQuery rows) {
        List<TypedTerm> columns(List<String> names) {
            List<String> all = Objects.requireNonNull(table).columns();
            return names.stream().map(name -> columns.get(all.indexOf(name))).toList();
        }

        List<TypedTerm> primaryKey() {
            return table == null
                    ? List.of()
                    : table.primaryKey().map(key -> columns(key.columns())).orElse(List.of());
        }
    }

    final List<Member> members = new ArrayList<>();

    /**
     * The equalities and the conditions of the outer joins that have a member on their optional side. They limit the
     * rows of that member, and of no other.
     */
    record Side(List<List<TypedTerm>> equalities, String conditions) {
        Side and(Side other) {
            return new Side(
                    Stream.concat(equalities.stream(), other.equalities.stream())
                            .toList(),
                    conditions + other.conditions);
        }
    }

    final IdentityHashMap<Member, Side> optional = new IdentityHashMap<>();

    /** The conjuncts of inner joins' conditions that might divide by zero. They are moved to WHERE. */
    final List<String> postponed = new ArrayList<>();

    /** The conditions under which the {@link #postponed} conjuncts divide by zero. */
    final List<String> postponedZeroDivisors = new ArrayList<>();

    private final StatementCompilation compilation;
    private final ColumnScope columnScope;

    FromTranslator(StatementCompilation compilation, ColumnScope columnScope) {
        this.compilation = compilation;
        this.columnScope = columnScope;
    }

    String write(List<FromItem> from) {
        if (from.isEmpty()) {
            return ONE_ROW;
        }
        Set<String> names = new HashSet<>();
        from.stream().flatMap(FromItem::singles).forEach(single -> {
            if (!names.add(single.alias())) {
                throw new SqlError("42712", "The name " + single.alias() + " stands twice in FROM; give one an alias.");
            }
        });
        if (names.size() > MAX_JOINED) {
            throw SqlError.limit("the tables of a join", MAX_JOINED);
        }
        return write(
                from.stream()
                        .reduce((left, right) -> new FromItem.Join(left, "CROSS", right, null, List.of()))
                        .orElseThrow(),
                false);
    }

    /** @param enclosed whether it is within the side of a join that is written second, and so in parentheses */
    private String write(FromItem source, boolean enclosed) {
        return source instanceof FromItem.Single single ? single(single) : join((FromItem.Join) source, enclosed);
    }

    private String single(FromItem.Single single) {
        TableNameScope.Meaning meaning = columnScope.scope.meaning(single);
        List<String> names = columnScope.scope.columns(single);
        if (names.size() != meaning.columns().size()) {
            throw new SqlError(
                    "21S02",
                    single.alias() + " must name each of its "
                            + meaning.columns().size() + " columns.");
        }
        String alias = compilation.alias();
        List<TypedTerm> columns = new ArrayList<>();
        String sql;
        if (meaning instanceof TableNameScope.Stored stored) {
            TableDefinition table = stored.table();
            for (ColumnDefinition field : table.fields()) {
                columns.add(new TypedTerm(
                        alias + "." + DatabaseNames.quoted(field.name()),
                        PortableType.of(field.type()),
                        field.nullable(),
                        null,
                        new TypedTerm.Origin(table, field),
                        sizes -> sizes.longest(table.name(), field.name())));
            }
            members.add(new Member(alias, columns, table, null));
            sql = DatabaseNames.quoted(table.name());
        } else if (meaning instanceof TableNameScope.Computed computed) {
            // H2 lets no subquery in FROM name the columns around it.
            TranslatedQuery rows = compilation.queries.derived(computed.query(), computed.scope());
            if (rows.width() != names.size()) {
                throw new SqlError("21S02", single.alias() + " must name each of its " + rows.width() + " columns.");
            }
            for (TranslatedQuery.Output output : rows.outputs()) {
                columns.add(output.term().named(alias + "." + TranslatedQuery.name(columns.size())));
            }
            for (int i = 0; i < columns.size(); i++) {
                int flag = rows.outputs().get(i).flag();
                if (flag >= 0) {
                    compilation.zeroDivisors.flag(columns.get(i), columns.get(flag));
                }
            }
            members.add(new Member(alias, columns, null, rows));
            sql = "(" + rows.sql() + ")";
        } else {
            throw DialectErrors.unsupported("A recursive query", "its work cannot be bounded beforehand");
        }
        columnScope.aliases.add(alias);
        for (int i = 0; i < names.size(); i++) {
            columnScope.entries.add(new ColumnScope.Entry(single.alias(), names.get(i), columns.get(i), false));
        }
        return sql + " " + alias;
    }

    private String join(FromItem.Join join, boolean enclosed) {
        boolean keepsRight = join.kind().equals("RIGHT");
        boolean outer = keepsRight || join.kind().equals("LEFT");
        int firstEntry = columnScope.entries.size();
        int firstMember = members.size();
        int firstEquality = columnScope.equalities.size();
        String left = write(join.left(), enclosed || keepsRight);
        int middleEntry = columnScope.entries.size();
        int middleMember = members.size();
        int middleEquality = columnScope.equalities.size();
        String right = write(join.right(), enclosed || !keepsRight);
        int ownEquality = columnScope.equalities.size();
        List<Member> secondMembers =
                keepsRight ? members.subList(firstMember, middleMember) : members.subList(middleMember, members.size());
        compilation.readAsOneRow(secondMembers.stream().map(Member::alias).toList());

        // The condition sees only the two sides.
        List<ColumnScope.Entry> earlier = new ArrayList<>(columnScope.entries.subList(0, firstEntry));
        columnScope.entries.subList(0, firstEntry).clear();
        int middle = middleEntry - firstEntry;
        List<String> shared = join.kind().equals("NATURAL") ? common(middle) : join.using();
        int mark = compilation.zeroDivisors.mark();
        int firstConjunct = columnScope.conjuncts.size();
        String on = join.on() != null
                ? compilation.terms.filter(join.on(), columnScope).sql()
                : using(shared, middle);
        List<String> zeroDivisors = compilation.zeroDivisors.takeOfRowsSince(mark);
        if (!zeroDivisors.isEmpty() && (outer || enclosed)) {
            // Moving this condition to WHERE would change the result, so it stays in ON. A separate join looks for its
            // divisions by zero.
            FromItem pairs =
                    outer ? new FromItem.Join(join.left(), "INNER", join.right(), join.on(), join.using()) : join;
            columnScope.subqueries.add(new ColumnScope.Inner(
                    FromAndWhere.seekZeroDivisors(compilation, columnScope.beside(), pairs), false));
        } else if (!zeroDivisors.isEmpty()) {
            List<ColumnScope.Conjunct> own = columnScope.conjuncts.subList(firstConjunct, columnScope.conjuncts.size());
            own.stream().filter(ColumnScope.Conjunct::divides).forEach(conjunct -> postponed.add(conjunct.sql()));
            postponedZeroDivisors.addAll(zeroDivisors);
            on = ColumnScope.Conjunct.withoutDivisions(own);
        }
        if (outer) {
            if (on.contains("SELECT ") || columnScope.isOuterUsedBy(on)) {
                throw DialectErrors.unsupported("A subquery or an outer column in the condition of an outer join");
            }
            List<List<TypedTerm>> own =
                    new ArrayList<>(columnScope.equalities.subList(ownEquality, columnScope.equalities.size()));
            columnScope
                    .equalities
                    .subList(ownEquality, columnScope.equalities.size())
                    .clear();
            List<List<TypedTerm>> within = columnScope.equalities.subList(
                    keepsRight ? firstEquality : middleEquality, keepsRight ? middleEquality : ownEquality);
            own.addAll(within);
            within.clear();
            for (Member member : secondMembers) {
                optional.merge(member, new Side(own, on), Side::and);
            }
            (keepsRight
                            ? columnScope.entries.subList(0, middle)
                            : columnScope.entries.subList(middle, columnScope.entries.size()))
                    .replaceAll(FromTranslator::nullable);
        }
        merge(shared, middle, keepsRight);
        columnScope.entries.addAll(0, earlier);

        // HSQLDB's RIGHT JOIN loses rows and misplaces others, so it is written as a LEFT JOIN with the sides swapped.
        String kind = outer ? " LEFT JOIN " : on.isEmpty() ? " CROSS JOIN " : " INNER JOIN ";
        String second = keepsRight ? left : right;
        boolean nested = (keepsRight ? join.left() : join.right()) instanceof FromItem.Join;
        return TranslatedQuery.checked((keepsRight ? right : left)
                + kind
                + (nested ? "(" + second + ")" : second)
                + (on.isEmpty() ? "" : " ON " + on));
    }

    private List<String> common(int middle) {
        Set<String> right = visible(middle, columnScope.entries.size())
                .map(ColumnScope.Entry::name)
                .collect(Collectors.toSet());
        return visible(0, middle)
                .map(ColumnScope.Entry::name)
                .filter(right::contains)
                .toList();
    }

    private String using(List<String> shared, int middle) {
        return TranslatedQuery.join(
                shared.stream()
                        .map(name -> compilation
                                .terms
                                .equal(
                                        () -> compilation.zeroDivisors.read(
                                                named(name, 0, middle).term()),
                                        () -> compilation.zeroDivisors.read(
                                                named(name, middle, columnScope.entries.size())
                                                        .term()),
                                        columnScope)
                                .sql()),
                " AND ");
    }

    /**
     * Merges the columns of USING or NATURAL. Each comes first and once, with the value of the side whose rows are all
     * kept.
     */
    private void merge(List<String> shared, int middle, boolean keepsRight) {
        List<ColumnScope.Entry> merged = shared.stream()
                .map(name -> new ColumnScope.Entry(
                        null,
                        name,
                        (keepsRight ? named(name, middle, columnScope.entries.size()) : named(name, 0, middle)).term(),
                        false))
                .toList();
        columnScope.entries.replaceAll(entry -> shared.contains(entry.name())
                ? new ColumnScope.Entry(entry.qualifier(), entry.name(), entry.term(), true)
                : entry);
        columnScope.entries.addAll(0, merged);
    }

    private ColumnScope.Entry named(String name, int from, int to) {
        List<ColumnScope.Entry> found =
                visible(from, to).filter(entry -> entry.name().equals(name)).toList();
        if (found.size() != 1) {
            throw new SqlError("42S22", "Each side of the join must have one column " + name + ".");
        }
        return found.get(0);
    }

    private Stream<ColumnScope.Entry> visible(int from, int to) {
        return columnScope.entries.subList(from, to).stream().filter(entry -> !entry.hidden());
    }

    private static ColumnScope.Entry nullable(ColumnScope.Entry entry) {
        TypedTerm term = entry.term();
        return new ColumnScope.Entry(entry.qualifier(), entry.name(), term.named(term.sql()), entry.hidden());
    }
}
