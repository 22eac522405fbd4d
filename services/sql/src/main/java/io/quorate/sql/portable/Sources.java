package io.quorate.sql.portable;

import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Source;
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
 * Translates the FROM clause of one SELECT. It puts the columns into the {@link Frame}, and records each table or
 * subquery as a member for the cost bound.
 */
final class Sources {
    static final String ONE_ROW = "(VALUES (1)) one (x)";

    /** Limits a join, because the engines' planners search through the possible orders of its tables. */
    private static final int MAX_JOINED = 24;

    /** One entry of FROM. Exactly one of {@code table} and {@code rows} is set, the latter for a view or a subquery. */
    record Member(
            String alias,
            List<Term> columns,
            @Nullable Table table,
            @Nullable Relation rows) {
        List<Term> columns(List<String> names) {
            List<String> all = Objects.requireNonNull(table).columns();
            return names.stream().map(name -> columns.get(all.indexOf(name))).toList();
        }

        List<Term> primaryKey() {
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
    record Side(List<List<Term>> equalities, String conditions) {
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

    private final Compilation compilation;
    private final Frame frame;

    Sources(Compilation compilation, Frame frame) {
        this.compilation = compilation;
        this.frame = frame;
    }

    String write(List<Source> from) {
        if (from.isEmpty()) {
            return ONE_ROW;
        }
        Set<String> names = new HashSet<>();
        from.stream().flatMap(Source::singles).forEach(single -> {
            if (!names.add(single.alias())) {
                throw new SqlError("42712", "The name " + single.alias() + " stands twice in FROM; give one an alias.");
            }
        });
        if (names.size() > MAX_JOINED) {
            throw SqlError.limit("the tables of a join", MAX_JOINED);
        }
        return write(
                from.stream()
                        .reduce((left, right) -> new Source.Join(left, "CROSS", right, null, List.of()))
                        .orElseThrow(),
                false);
    }

    /** @param enclosed whether it is within the side of a join that is written second, and so in parentheses */
    private String write(Source source, boolean enclosed) {
        return source instanceof Source.Single single ? single(single) : join((Source.Join) source, enclosed);
    }

    private String single(Source.Single single) {
        Scope.Meaning meaning = frame.scope.meaning(single);
        List<String> names = frame.scope.columns(single);
        if (names.size() != meaning.columns().size()) {
            throw new SqlError(
                    "21S02",
                    single.alias() + " must name each of its "
                            + meaning.columns().size() + " columns.");
        }
        String alias = compilation.alias();
        List<Term> columns = new ArrayList<>();
        String sql;
        if (meaning instanceof Scope.Stored stored) {
            Table table = stored.table();
            for (Field field : table.fields()) {
                columns.add(new Term(
                        alias + "." + Names.quoted(field.name()),
                        Type.of(field.type()),
                        field.nullable(),
                        null,
                        new Term.Origin(table, field),
                        sizes -> sizes.longest(table.name(), field.name())));
            }
            members.add(new Member(alias, columns, table, null));
            sql = Names.quoted(table.name());
        } else if (meaning instanceof Scope.Computed computed) {
            // H2 lets no subquery in FROM name the columns around it.
            Relation rows = compilation.queries.derived(computed.query(), computed.scope());
            if (rows.width() != names.size()) {
                throw new SqlError("21S02", single.alias() + " must name each of its " + rows.width() + " columns.");
            }
            for (Relation.Output output : rows.outputs()) {
                columns.add(output.term().named(alias + "." + Relation.name(columns.size())));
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
            throw Refusal.of("A recursive query", "its work cannot be bounded beforehand");
        }
        frame.aliases.add(alias);
        for (int i = 0; i < names.size(); i++) {
            frame.entries.add(new Frame.Entry(single.alias(), names.get(i), columns.get(i), false));
        }
        return sql + " " + alias;
    }

    private String join(Source.Join join, boolean enclosed) {
        boolean keepsRight = join.kind().equals("RIGHT");
        boolean outer = keepsRight || join.kind().equals("LEFT");
        int firstEntry = frame.entries.size();
        int firstMember = members.size();
        int firstEquality = frame.equalities.size();
        String left = write(join.left(), enclosed || keepsRight);
        int middleEntry = frame.entries.size();
        int middleMember = members.size();
        int middleEquality = frame.equalities.size();
        String right = write(join.right(), enclosed || !keepsRight);
        int ownEquality = frame.equalities.size();
        List<Member> secondMembers =
                keepsRight ? members.subList(firstMember, middleMember) : members.subList(middleMember, members.size());
        compilation.readAsOneRow(secondMembers.stream().map(Member::alias).toList());

        // The condition sees only the two sides.
        List<Frame.Entry> earlier = new ArrayList<>(frame.entries.subList(0, firstEntry));
        frame.entries.subList(0, firstEntry).clear();
        int middle = middleEntry - firstEntry;
        List<String> shared = join.kind().equals("NATURAL") ? common(middle) : join.using();
        int mark = compilation.zeroDivisors.mark();
        int firstConjunct = frame.conjuncts.size();
        String on =
                join.on() != null ? compilation.terms.filter(join.on(), frame).sql() : using(shared, middle);
        List<String> zeroDivisors = compilation.zeroDivisors.takeOfRowsSince(mark);
        if (!zeroDivisors.isEmpty() && (outer || enclosed)) {
            // Moving this condition to WHERE would change the result, so it stays in ON. A separate join looks for its
            // divisions by zero.
            Source pairs = outer ? new Source.Join(join.left(), "INNER", join.right(), join.on(), join.using()) : join;
            frame.subqueries.add(
                    new Frame.Inner(FromAndWhere.seekZeroDivisors(compilation, frame.beside(), pairs), false));
        } else if (!zeroDivisors.isEmpty()) {
            List<Frame.Conjunct> own = frame.conjuncts.subList(firstConjunct, frame.conjuncts.size());
            own.stream().filter(Frame.Conjunct::divides).forEach(conjunct -> postponed.add(conjunct.sql()));
            postponedZeroDivisors.addAll(zeroDivisors);
            on = Frame.Conjunct.withoutDivisions(own);
        }
        if (outer) {
            if (on.contains("SELECT ") || frame.isOuterUsedBy(on)) {
                throw Refusal.of("A subquery or an outer column in the condition of an outer join");
            }
            List<List<Term>> own = new ArrayList<>(frame.equalities.subList(ownEquality, frame.equalities.size()));
            frame.equalities.subList(ownEquality, frame.equalities.size()).clear();
            List<List<Term>> within = frame.equalities.subList(
                    keepsRight ? firstEquality : middleEquality, keepsRight ? middleEquality : ownEquality);
            own.addAll(within);
            within.clear();
            for (Member member : secondMembers) {
                optional.merge(member, new Side(own, on), Side::and);
            }
            (keepsRight ? frame.entries.subList(0, middle) : frame.entries.subList(middle, frame.entries.size()))
                    .replaceAll(Sources::nullable);
        }
        merge(shared, middle, keepsRight);
        frame.entries.addAll(0, earlier);

        // HSQLDB's RIGHT JOIN loses rows and misplaces others, so it is written as a LEFT JOIN with the sides swapped.
        String kind = outer ? " LEFT JOIN " : on.isEmpty() ? " CROSS JOIN " : " INNER JOIN ";
        String second = keepsRight ? left : right;
        boolean nested = (keepsRight ? join.left() : join.right()) instanceof Source.Join;
        return Relation.checked((keepsRight ? right : left)
                + kind
                + (nested ? "(" + second + ")" : second)
                + (on.isEmpty() ? "" : " ON " + on));
    }

    private List<String> common(int middle) {
        Set<String> right =
                visible(middle, frame.entries.size()).map(Frame.Entry::name).collect(Collectors.toSet());
        return visible(0, middle).map(Frame.Entry::name).filter(right::contains).toList();
    }

    private String using(List<String> shared, int middle) {
        return Relation.join(
                shared.stream()
                        .map(name -> compilation
                                .terms
                                .equal(
                                        () -> compilation.zeroDivisors.read(
                                                named(name, 0, middle).term()),
                                        () -> compilation.zeroDivisors.read(named(name, middle, frame.entries.size())
                                                .term()),
                                        frame)
                                .sql()),
                " AND ");
    }

    /**
     * Merges the columns of USING or NATURAL. Each comes first and once, with the value of the side whose rows are all
     * kept.
     */
    private void merge(List<String> shared, int middle, boolean keepsRight) {
        List<Frame.Entry> merged = shared.stream()
                .map(name -> new Frame.Entry(
                        null,
                        name,
                        (keepsRight ? named(name, middle, frame.entries.size()) : named(name, 0, middle)).term(),
                        false))
                .toList();
        frame.entries.replaceAll(entry -> shared.contains(entry.name())
                ? new Frame.Entry(entry.qualifier(), entry.name(), entry.term(), true)
                : entry);
        frame.entries.addAll(0, merged);
    }

    private Frame.Entry named(String name, int from, int to) {
        List<Frame.Entry> found =
                visible(from, to).filter(entry -> entry.name().equals(name)).toList();
        if (found.size() != 1) {
            throw new SqlError("42S22", "Each side of the join must have one column " + name + ".");
        }
        return found.get(0);
    }

    private Stream<Frame.Entry> visible(int from, int to) {
        return frame.entries.subList(from, to).stream().filter(entry -> !entry.hidden());
    }

    private static Frame.Entry nullable(Frame.Entry entry) {
        Term term = entry.term();
        return new Frame.Entry(entry.qualifier(), entry.name(), term.named(term.sql()), entry.hidden());
    }
}
