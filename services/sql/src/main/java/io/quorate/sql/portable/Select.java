package io.quorate.sql.portable;

import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.schema.Scope;
import io.quorate.sql.schema.Table;
import io.quorate.sql.syntax.Body;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.Source;
import io.quorate.sql.syntax.SqlError;
import io.quorate.sql.syntax.StatementParser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT, with the ORDER BY that belongs to it. */
final class Select {
    private final Compilation compilation;
    private final Frame frame;
    private final Sources sources;
    private final Grouping grouping;
    private final Join join;
    private final List<Relation.Output> outputs = new ArrayList<>();
    private final List<SortKey> order = new ArrayList<>();
    private final List<Term> sorted = new ArrayList<>();
    private final String joined;
    private final String from;

    /** Whether it names one table, and its condition says nothing but the whole key. */
    private final boolean byKeyAlone;

    private boolean distinct;
    private @Nullable Term having;

    /** How many of its divisions might be by zero. To find out costs about as much again for each. */
    private int divisions;

    private Select(Compilation compilation, Frame frame, List<Source> tables, @Nullable Expression where) {
        this.compilation = compilation;
        this.frame = frame;
        this.sources = new Sources(compilation, frame);
        this.grouping = new Grouping(compilation, frame);

        this.joined = " FROM " + sources.write(tables);
        int mark = compilation.zeroDivisors.mark();
        this.from = joined
                + (where == null
                        ? ""
                        : " WHERE " + compilation.terms.filter(where, frame).sql());
        for (String condition : compilation.zeroDivisors.takeSince(mark)) {
            compilation.zeroDivisors.addIfAny(joined + " WHERE " + condition);
            divisions++;
        }
        Route route = new Route(frame, sources);
        compilation.context.afford(route.steps());
        this.join = new Join(compilation.constants, frame, sources.members, route.all());
        List<Constant> start = route.soughtStart();
        boolean whole = !start.isEmpty()
                && start.size() == sources.members.get(0).primaryKey().size();
        for (Sources.Member member : sources.members) {
            if (member.table() != null) {
                compilation.reads(new Plan.Read(member.table().name(), start, whole));
            }
        }
        List<@Nullable Expression> tests =
                where instanceof Expression.Connected all ? all.terms() : Collections.singletonList(where);
        this.byKeyAlone = whole
                && tests.size() == start.size()
                && tests.stream().allMatch(Expression.Comparison.class::isInstance);
    }

    static Select of(Compilation compilation, Frame frame, Body.Select written, List<SortKey> order) {
        Body.Select body = compilation.isCorrected() ? AntiJoins.rewritten(written, frame.scope) : written;
        if (Math.max(body.groups().size(), order.size()) > Relation.MAX_COLUMNS / 2) {
            throw SqlError.limit("the keys of GROUP BY or ORDER BY", Relation.MAX_COLUMNS / 2);
        }
        if (body.distinct() || !body.groups().isEmpty()) {
            compilation.constants.share();
        }
        Select select = new Select(compilation, frame, body.from(), body.where());
        select.distinct = body.distinct();
        select.list(body, order);
        return select;
    }

    /** Each whole row, with its hidden key if it has one, and then the values. */
    static Select ofRows(
            Compilation compilation,
            Table table,
            String alias,
            @Nullable Expression where,
            List<Expression> values,
            List<Field> targets) {
        Frame frame = new Frame(new Scope(compilation.schema), null);
        Select select =
                new Select(compilation, frame, List.of(new Source.Named(table.name(), alias, List.of())), where);
        Sources.Member member = select.sources.members.get(0);
        member.columns().forEach(select::addHidden);
        if (member.primaryKey().isEmpty()) {
            select.addHidden(hiddenKey(member));
        }
        for (Term column : member.primaryKey().isEmpty() ? member.columns() : member.primaryKey()) {
            select.order.add(new SortKey(StatementParser.DEFAULT, false, true));
            select.sorted.add(column);
        }
        int mark = compilation.zeroDivisors.mark();
        List<Term> terms = compilation.terms.all(values, frame);
        select.seekInRows(compilation.zeroDivisors.takeSince(mark));
        for (int i = 0; i < terms.size(); i++) {
            select.addHidden(compilation.assigned(terms.get(i), targets.get(i)));
        }
        return select;
    }

    List<Relation.Output> outputs() {
        return outputs;
    }

    /** If it only copies columns of the row with a given key, their places in the table. */
    int @Nullable [] copied() {
        if (!byKeyAlone || grouping.isGrouped() || having != null) {
            return null;
        }
        List<String> columns =
                sources.members.get(0).columns().stream().map(Term::sql).toList();
        int[] places =
                terms().stream().mapToInt(term -> columns.indexOf(term.sql())).toArray();
        return IntStream.of(places).allMatch(place -> place >= 0) ? places : null;
    }

    /** Adds the key of each row to be locked, and gives its table, if the rows are those of one table. */
    @Nullable
    Table addKey() {
        if (distinct
                || grouping.isGrouped()
                || sources.members.size() != 1
                || sources.members.get(0).table() == null) {
            return null;
        }
        Sources.Member member = sources.members.get(0);
        (member.primaryKey().isEmpty() ? List.of(hiddenKey(member)) : member.primaryKey()).forEach(this::addHidden);
        return member.table();
    }

    /** For {@link #ofRows}, whose order is whole as it stands. */
    String ordered() {
        return text(terms()) + (isSingle() ? "" : orderBy(false));
    }

    /**
     * The relation, in a whole order if the order shows, and with what follows that.
     *
     * @param passesOrder whether to add what it sorts by to its columns, for the query that takes its rows
     */
    Relation relation(boolean ordered, boolean passesOrder, String cut, long most) {
        List<Relation.Sorted> passed = new ArrayList<>();
        for (int i = 0; passesOrder && i < sorted.size(); i++) {
            if (place(sorted.get(i)) < 0) {
                addHidden(sorted.get(i));
            }
            passed.add(new Relation.Sorted(place(sorted.get(i)), order.get(i)));
        }
        String tail = (ordered && !isSingle() ? orderBy(true) : "") + cut;
        Bound.Estimate uncut = estimate();
        return new Relation(
                List.copyOf(outputs),
                conversions -> text(IntStream.range(0, outputs.size())
                                .mapToObj(i -> Relation.converted(
                                        outputs.get(i).term(), conversions.get(i), distinct || !cut.isEmpty()))
                                .toList())
                        + tail,
                sizes -> {
                    Bound bound = uncut.of(sizes);
                    return new Bound(Math.min(bound.rows(), (double) most), bound.steps(), bound.bytes());
                },
                most <= 1 || isSingle(),
                key(),
                passed);
    }

    /**
     * For EXISTS: a test that says the same with a subquery which names no outer column, so that an engine runs it once and not
     * for each row. There is one if a single equality ties this SELECT to the outer row, and no index serves that.
     */
    @Nullable
    Term asMembership() {
        List<Frame.Conjunct> ties = frame.conjuncts.stream()
                .filter(conjunct -> frame.isOuterUsedBy(conjunct.sql()))
                .toList();
        if (ties.size() != 1
                || ties.get(0).sides().isEmpty()
                || !join.isScan()
                || grouping.isGrouped()
                || divisions > 0) {
            return null;
        }
        List<Term> sides = ties.get(0).sides();
        int ownSide = frame.isUsedBy(sides.get(0).sql()) ? 0 : 1;
        Term own = sides.get(ownSide);
        Term outer = sides.get(1 - ownSide);
        if (frame.isOuterUsedBy(own.sql()) || frame.isUsedBy(outer.sql()) || own.isLoose() || outer.isLoose()) {
            return null;
        }
        Type common = own.type().or(outer.type());
        outputs.clear();
        addHidden(own.widened(common));
        Stream<String> rest =
                frame.conjuncts.stream().map(Frame.Conjunct::sql).filter(sql -> !frame.isOuterUsedBy(sql));
        return Term.test(outer.widened(common).sql() + " IN (SELECT " + Relation.list(terms()) + joined + " WHERE "
                + Relation.join(Stream.concat(rest, Stream.of(own.sql() + " IS NOT NULL")), " AND ") + ")");
    }

    Bound.Estimate estimate() {
        int chars = from.length()
                + terms().stream().mapToInt(term -> term.sql().length()).sum()
                + (having == null ? 0 : having.sql().length())
                + sorted.stream().mapToInt(term -> term.sql().length()).sum();
        boolean whole = grouping.isGrouped() && grouping.keys().isEmpty();
        List<Term> columns = Stream.concat(terms().stream(), sorted.stream().filter(term -> place(term) < 0))
                .toList();
        boolean countable = !frame.isOuterUsedBy(from);
        HeldRows held = new HeldRows(compilation.constants, join, grouping, columns, countable ? from : null);
        return sizes -> {
            Bound found = join.bound(sizes, chars, whole ? 0 : outputs.size());
            return new Bound(
                    whole ? 1 : found.rows(),
                    found.steps() * (1 + divisions),
                    found.bytes() + held.bytes(sizes, found));
        };
    }

    private void list(Body.Select body, List<SortKey> keys) {
        frame.grouping = grouping;
        ZeroDivisors divisors = compilation.zeroDivisors;
        int mark = divisors.mark();
        body.items().forEach(this::addItem);
        List<String> listed = new ArrayList<>(divisors.takeSince(mark));
        having = body.having() == null ? null : compilation.terms.condition(body.having(), frame);
        List<String> tested = divisors.takeSince(mark);
        for (SortKey key : keys) {
            order.add(key);
            sorted.add(compilation.charged(keyed(key.value(), true)));
        }
        listed.addAll(divisors.takeSince(mark));
        frame.grouping = null;
        if (!body.groups().isEmpty() || having != null) {
            grouping.by(body.groups().stream()
                    .map(group -> compilation.charged(keyed(group, false)))
                    .toList());
            Stream<Term> used = Stream.of(terms().stream(), sorted.stream(), Stream.ofNullable(having))
                    .flatMap(Function.identity());
            grouping.addDependents(sources.members, Relation.join(used.map(Term::sql), " "));
        }
        if (grouping.isGrouped() && frame.namedAfterGrouping) {
            throw Refusal.of("A subquery that names the columns of a group");
        }
        if (grouping.isGrouped()) {
            grouping.zeroDivisors.addAll(divisors.takeSince(mark));
            seekInRows(grouping.zeroDivisors);
            seekInGroups(tested, null);
            seekInGroups(listed, having);
        } else {
            seekInRows(listed);
            inheritOrder();
        }
        having = grouping.having(having, terms());
        // Each row gets its own copy of a constant.
        terms().stream().filter(term -> term.constant() != null).forEach(term -> frame.texts.add(term::longest));
        outputs.replaceAll(output -> new Relation.Output(output.label(), grouping.over(output.term())));
        sorted.replaceAll(grouping::over);
        having = having == null ? null : grouping.over(having);
        if (distinct && sorted.stream().anyMatch(term -> place(term) < 0)) {
            throw SqlError.invalid("With DISTINCT, ORDER BY can name only what is selected.");
        }
    }

    /** Notes that the statement fails if one of its rows meets any of these conditions. */
    private void seekInRows(List<String> zeroDivisors) {
        if (!zeroDivisors.isEmpty()) {
            compilation.zeroDivisors.addIfAny(
                    from + (from.equals(joined) ? " WHERE " : " AND ") + ZeroDivisors.either(zeroDivisors));
            divisions += zeroDivisors.size();
        }
    }

    /** The same for the groups that pass a test. A division within a key has been sought in the rows. */
    private void seekInGroups(List<String> zeroDivisors, @Nullable Term test) {
        List<String> own = zeroDivisors.stream().filter(grouping::covers).toList();
        if (!own.isEmpty()) {
            Term condition =
                    Term.test("@*@ >= 0 AND " + (test == null ? "" : test.sql() + " AND ") + ZeroDivisors.either(own));
            compilation.zeroDivisors.addIfAny(grouping.around(from) + " HAVING "
                    + grouping.over(condition).sql());
            divisions += own.size();
        }
    }

    /** Where its own ORDER BY leaves it open, the rows keep the order of the views and subqueries that they come from. */
    private void inheritOrder() {
        for (Sources.Member member : distinct ? List.<Sources.Member>of() : sources.members) {
            for (Relation.Sorted key : member.rows() == null
                    ? List.<Relation.Sorted>of()
                    : member.rows().order()) {
                order.add(key.direction());
                sorted.add(member.columns().get(key.place()));
            }
        }
    }

    private void addItem(Body.Item item) {
        if (item instanceof Body.Output output) {
            outputs.add(new Relation.Output(output.label(), compilation.terms.of(output.value(), frame)));
        } else {
            String table = ((Body.Star) item).table();
            int before = outputs.size();
            frame.entries.stream()
                    .filter(entry -> table == null ? !entry.hidden() : table.equals(entry.qualifier()))
                    .forEach(entry -> outputs.add(new Relation.Output(entry.name(), entry.term())));
            if (outputs.size() == before) {
                throw table == null ? SqlError.invalid("A * needs a FROM.") : Schema.noTable(table);
            }
        }
        if (outputs.size() > Relation.MAX_COLUMNS
                || terms().stream().mapToLong(term -> term.sql().length()).sum() > Term.MAX_CHARS) {
            throw SqlError.limit("the columns of a query", Relation.MAX_COLUMNS);
        }
    }

    /** An entry of ORDER BY or GROUP BY: a position, a label or an expression. GROUP BY prefers a column to a label. */
    private Term keyed(Expression key, boolean prefersLabel) {
        if (key instanceof Expression.Word word && word.sql().chars().allMatch(Character::isDigit)) {
            int position = word.sql().length() > 4 ? 0 : Integer.parseInt(word.sql());
            if (position < 1 || position > outputs.size()) {
                throw SqlError.invalid("The query has no column " + SqlError.excerpt(word.sql()) + ".");
            }
            return outputs.get(position - 1).term();
        }
        if (key instanceof Expression.ColumnName name
                && name.table() == null
                && (prefersLabel
                        || frame.entries.stream()
                                .noneMatch(entry -> entry.name().equals(name.name())))) {
            for (Relation.Output output : outputs) {
                if (output.label().equals(name.name())) {
                    return output.term();
                }
            }
        }
        return compilation.terms.of(key, frame);
    }

    private void addHidden(Term term) {
        outputs.add(new Relation.Output("", term));
    }

    private static Term hiddenKey(Sources.Member member) {
        return Term.of(member.alias() + "." + Names.ROW, Type.BIGINT);
    }

    private List<Term> terms() {
        return outputs.stream().map(Relation.Output::term).toList();
    }

    private String text(List<Term> columns) {
        return (distinct ? "SELECT DISTINCT " : "SELECT ")
                + Relation.list(columns)
                + grouping.around(from)
                + (having == null ? "" : " HAVING " + having.sql());
    }

    /** Rows that tie are put in the order of their columns, unless a primary key has settled it. */
    private String orderBy(boolean completes) {
        Map<String, String> keys = new LinkedHashMap<>();
        for (int i = 0; i < sorted.size(); i++) {
            addSortKey(
                    keys, sorted.get(i), order.get(i).descending(), order.get(i).nullsFirst());
        }
        List<Term> primary = sources.members.size() == 1 && !grouping.isGrouped()
                ? sources.members.get(0).primaryKey()
                : List.of();
        for (Relation.Output output : completes ? outputs : List.<Relation.Output>of()) {
            if (!output.label().isEmpty()
                    && (primary.isEmpty() || !primary.stream().allMatch(column -> keys.containsKey(column.sql())))) {
                addSortKey(keys, output.term(), false, true);
            }
        }

        return keys.isEmpty() ? "" : " ORDER BY " + Relation.join(keys.values().stream(), ", ");
    }

    /** Where NULL cannot occur, saying nothing of it lets PostgreSQL follow an index. */
    private void addSortKey(Map<String, String> keys, Term term, boolean descending, boolean nullsFirst) {
        if (frame.isOuterUsedBy(term.sql())) {
            throw Refusal.of("An outer column in the order of a subquery");
        }
        if (term.constant() == null) {
            int place = place(term);
            String key = (place < 0 ? term.sql() : Integer.toString(place + 1)) + (descending ? " DESC" : "");
            // HSQLDB follows an index backwards, to find NULL last, unless some key asks for it there.
            String nulls =
                    !nullsFirst ? " NULLS LAST" : descending ? " NULLS FIRST, " + key + " NULLS LAST" : " NULLS FIRST";
            keys.putIfAbsent(term.sql(), key + (term.nullable() ? nulls : ""));
        }
    }

    private int place(Term term) {
        for (int i = 0; i < outputs.size(); i++) {
            if (outputs.get(i).term().sql().equals(term.sql())) {
                return i;
            }
        }
        return -1;
    }

    private boolean isSingle() {
        return (grouping.isGrouped() && grouping.keys().isEmpty()) || join.isSingle();
    }

    private List<Integer> key() {
        List<Term> key = grouping.isGrouped()
                ? grouping.keys().stream().map(grouping::over).toList()
                : distinct
                        ? terms()
                        : sources.members.size() == 1 ? sources.members.get(0).primaryKey() : List.of();
        List<Integer> places = key.stream().map(this::place).toList();
        return places.contains(-1) ? List.of() : places;
    }
}
