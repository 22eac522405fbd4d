package io.quorate.sql.portable;

import io.quorate.sql.schema.Field;
import io.quorate.sql.schema.Rule;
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
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT, with the ORDER BY that belongs to it. */
final class Select {
    /** An entry of ORDER BY, with its text. */
    private record Key(Term term, boolean descending, String sql) {}

    private final Compilation compilation;
    private final Frame frame;
    private final Sources sources;
    private final Grouping grouping;
    private final Join join;
    private final List<Relation.Output> outputs = new ArrayList<>();

    /** For each output of the list, when it divides by zero. They stay here until it is known which rows reach them. */
    private final List<List<String>> listedZeroDivisors = new ArrayList<>();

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
        int firstConjunct = frame.conjuncts.size();
        String filter =
                where == null ? "" : compilation.terms.filter(where, frame).sql();
        String postponed = Relation.join(sources.postponed.stream(), " AND ");
        this.from = joinedWhere(postponed, filter);
        for (String condition : compilation.zeroDivisors.takeOfRowsSince(mark)) {
            compilation.zeroDivisors.addIfAnyRow(joinedWhere(postponed, condition));
            divisions++;
        }
        for (String condition : sources.postponedZeroDivisors) {
            compilation.zeroDivisors.addIfAnyRow(joinedWhere(
                    Frame.Conjunct.withoutDivisions(frame.conjuncts.subList(firstConjunct, frame.conjuncts.size())),
                    condition));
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

    /** Notes when the conditions of a join divide by zero, and gives what it costs to find that out. */
    static Bound.Estimate seekZeroDivisors(Compilation compilation, Frame frame, Source joined) {
        Select select = new Select(compilation, frame, List.of(joined), null);
        return sizes -> {
            Bound found = select.join.bound(sizes, select.from.length(), 0);
            return new Bound(1, found.steps() * select.divisions, found.bytes());
        };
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
        select.seekInRows(compilation.zeroDivisors.takeOfRowsSince(mark));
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

    /**
     * For a subquery in FROM whose rows are all taken: leaves the divisions of its list to the query around it, which may never
     * use a column, or not in every row.
     */
    void flagZeroDivisors() {
        for (int i = 0; !distinct && i < listedZeroDivisors.size(); i++) {
            List<String> conditions = listedZeroDivisors.set(i, List.of());
            if (!conditions.isEmpty()) {
                outputs.set(
                        i,
                        new Relation.Output(
                                outputs.get(i).label(), outputs.get(i).term(), outputs.size()));
                addHidden(compilation.charged(ZeroDivisors.asFlag(conditions)));
                divisions += conditions.size();
            }
        }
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
    Relation relation(boolean ordered, boolean passesOrder, Cut cut) {
        List<Relation.Sorted> passed = new ArrayList<>();
        for (int i = 0; passesOrder && i < sorted.size(); i++) {
            if (place(sorted.get(i)) < 0) {
                addHidden(sorted.get(i));
            }
            passed.add(new Relation.Sorted(place(sorted.get(i)), order.get(i)));
        }
        String orderBy = ordered && !isSingle() ? orderBy(true) : "";
        boolean stopsEarly = compilation.isCorrected() && !orderBy.isEmpty() && cut.isLimited() && followsPrimaryKey();
        String tail = (stopsEarly ? orderByPrimaryKey() : orderBy) + cut.sql();
        List<String> listed = listedZeroDivisors.stream().flatMap(List::stream).toList();
        if (stopsEarly && !listed.isEmpty() && !frame.isOuterUsedBy(from + listed)) {
            seekInFirstRows(listed, cut.reached());
        } else if (cut.most() > 0) {
            seekInRows(listed);
        }
        Bound.Estimate uncut = estimate(stopsEarly ? (double) cut.reached() : Double.POSITIVE_INFINITY);
        return new Relation(
                List.copyOf(outputs),
                conversions -> text(IntStream.range(0, outputs.size())
                                .mapToObj(i -> Relation.converted(
                                        outputs.get(i).term(),
                                        conversions.get(i),
                                        distinct || !cut.sql().isEmpty()))
                                .toList())
                        + tail,
                sizes -> {
                    Bound bound = uncut.of(sizes);
                    return new Bound(Math.min(bound.rows(), (double) cut.most()), bound.steps(), bound.bytes());
                },
                cut.most() <= 1 || isSingle(),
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
                || divisions > 0
                || listedZeroDivisors.stream().anyMatch(conditions -> !conditions.isEmpty())) {
            return null;
        }
        List<Term> sides = ties.get(0).sides();
        int ownSide = frame.isUsedBy(sides.get(0).sql()) ? 0 : 1;
        Term own = sides.get(ownSide);
        Term outer = sides.get(1 - ownSide);
        // The work of an expression on the outer row is charged to this SELECT, which would then count only once.
        if (frame.isOuterUsedBy(own.sql()) || frame.isUsedBy(outer.sql()) || own.isLoose() || !outer.isColumn()) {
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
        return estimate(Double.POSITIVE_INFINITY);
    }

    /** @param mostHeld the rows after which an engine stops */
    private Bound.Estimate estimate(double mostHeld) {
        int chars = from.length()
                + terms().stream().mapToInt(term -> term.sql().length()).sum()
                + (having == null ? 0 : having.sql().length())
                + sorted.stream().mapToInt(term -> term.sql().length()).sum();
        boolean whole = grouping.isGrouped() && grouping.keys().isEmpty();
        List<Term> columns = Stream.concat(terms().stream(), sorted.stream().filter(term -> place(term) < 0))
                .toList();
        boolean countable = !frame.isOuterUsedBy(from);
        HeldRows held = new HeldRows(compilation.constants, join, grouping, columns, countable ? from : null, mostHeld);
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
        having = body.having() == null ? null : compilation.terms.condition(body.having(), frame);
        List<String> tested = divisors.takeOfRowsSince(mark);
        for (SortKey key : keys) {
            order.add(key);
            sorted.add(compilation.charged(keyed(key.value(), true)));
        }
        List<String> sorting = divisors.takeOfRowsSince(mark);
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
            grouping.zeroDivisors.addAll(divisors.takeOfRowsSince(mark));
            seekInRows(grouping.zeroDivisors);
            seekInGroups(tested, null);
            seekInGroups(
                    Stream.concat(listedZeroDivisors.stream().flatMap(List::stream), sorting.stream())
                            .distinct()
                            .toList(),
                    having);
            listedZeroDivisors.clear();
        } else {
            seekInRows(sorting);
            listedZeroDivisors.replaceAll(conditions -> sorting.containsAll(conditions) ? List.of() : conditions);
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
            compilation.zeroDivisors.addIfAnyRow(
                    from + (from.equals(joined) ? " WHERE " : " AND ") + ZeroDivisors.either(zeroDivisors));
            divisions += zeroDivisors.size();
        }
    }

    /** The same for the first rows in the order of the primary key. */
    private void seekInFirstRows(List<String> zeroDivisors, long rows) {
        String alias = compilation.alias();
        compilation.zeroDivisors.addIfAnyRow(
                " FROM (SELECT " + Relation.list(List.of(ZeroDivisors.asFlag(zeroDivisors)))
                        + from + orderByPrimaryKey() + new Cut(0, rows).sql() + ") " + alias
                        + " WHERE " + alias + "." + Relation.name(0) + " = 1");
        divisions += zeroDivisors.size();
    }

    /** The same for the groups that pass a test. A division within a key has been sought in the rows. */
    private void seekInGroups(List<String> zeroDivisors, @Nullable Term test) {
        List<String> own = zeroDivisors.stream().filter(grouping::covers).toList();
        if (!own.isEmpty()) {
            Term condition =
                    Term.test("@*@ >= 0 AND " + (test == null ? "" : test.sql() + " AND ") + ZeroDivisors.either(own));
            compilation.zeroDivisors.addIfAnyGroup(grouping.around(from) + " HAVING "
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
            addListed(output.label(), () -> compilation.terms.of(output.value(), frame));
        } else {
            String table = ((Body.Star) item).table();
            int before = outputs.size();
            frame.entries.stream()
                    .filter(entry -> table == null ? !entry.hidden() : table.equals(entry.qualifier()))
                    .forEach(entry -> addListed(entry.name(), () -> compilation.zeroDivisors.read(entry.term())));
            if (outputs.size() == before) {
                throw table == null ? SqlError.invalid("A * needs a FROM.") : Schema.noTable(table);
            }
        }
        if (outputs.size() > Relation.MAX_COLUMNS
                || terms().stream().mapToLong(term -> term.sql().length()).sum() > Term.MAX_CHARS) {
            throw SqlError.limit("the columns of a query", Relation.MAX_COLUMNS);
        }
    }

    private void addListed(String label, Supplier<Term> translation) {
        int mark = compilation.zeroDivisors.mark();
        outputs.add(new Relation.Output(label, translation.get()));
        listedZeroDivisors.add(compilation.zeroDivisors.takeOfRowsSince(mark));
    }

    /** An output that serves as a key, whose divisions are therefore reached wherever the key is. */
    private Term asKey(int place) {
        compilation.zeroDivisors.addWhere(() -> "", listedZeroDivisors.get(place));
        return outputs.get(place).term();
    }

    /** An entry of ORDER BY or GROUP BY: a position, a label or an expression. GROUP BY prefers a column to a label. */
    private Term keyed(Expression key, boolean prefersLabel) {
        if (key instanceof Expression.Word word && word.sql().chars().allMatch(Character::isDigit)) {
            int position = word.sql().length() > 4 ? 0 : Integer.parseInt(word.sql());
            if (position < 1 || position > outputs.size()) {
                throw SqlError.invalid("The query has no column " + SqlError.excerpt(word.sql()) + ".");
            }
            return asKey(position - 1);
        }
        if (key instanceof Expression.ColumnName name
                && name.table() == null
                && (prefersLabel
                        || frame.entries.stream()
                                .noneMatch(entry -> entry.name().equals(name.name())))) {
            for (int i = 0; i < outputs.size(); i++) {
                if (outputs.get(i).label().equals(name.name())) {
                    return asKey(i);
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

    /** FROM, and WHERE with those of two conditions that are not empty. */
    private String joinedWhere(String one, String other) {
        String both = Relation.join(Stream.of(one, other).filter(condition -> !condition.isEmpty()), " AND ");
        return both.isEmpty() ? joined : joined + " WHERE " + both;
    }

    private String text(List<Term> columns) {
        return (distinct ? "SELECT DISTINCT " : "SELECT ")
                + Relation.list(columns)
                + grouping.around(from)
                + (having == null ? "" : " HAVING " + having.sql());
    }

    private String orderBy(boolean completes) {
        List<Key> keys = sortKeys(completes);
        return keys.isEmpty() ? "" : " ORDER BY " + Relation.join(keys.stream().map(Key::sql), ", ");
    }

    /** It names the columns and not their places, since a UNION or an IN may convert what stands there. */
    private String orderByPrimaryKey() {
        return " ORDER BY "
                + Relation.join(
                        sortKeys(true).stream().map(key -> key.term().sql() + (key.descending() ? " DESC" : "")), ", ");
    }

    /** Whether every engine finds the rows in their order through the primary key, and so can stop at a limit. */
    private boolean followsPrimaryKey() {
        if (distinct || grouping.isGrouped() || sources.members.size() != 1) {
            return false;
        }
        Sources.Member member = sources.members.get(0);
        List<Key> keys = sortKeys(true);
        return keys.stream()
                        .map(key -> key.term().sql())
                        .toList()
                        .equals(member.primaryKey().stream().map(Term::sql).toList())
                && keys.stream().allMatch(key -> key.descending() == keys.get(0).descending())
                && frame.conjuncts.stream().noneMatch(conjunct -> mayLeavePrimaryKey(member, conjunct.sql()));
    }

    /** Whether a condition may make an engine take another index, or several parts of the primary one. */
    private static boolean mayLeavePrimaryKey(Sources.Member member, String condition) {
        List<Rule.Index> indexes = Indexes.of(Objects.requireNonNull(member.table()));
        boolean branches = condition.contains(" OR ") || condition.contains(" IN (");
        return indexes.stream()
                .skip(branches ? 0 : 1)
                .anyMatch(index -> condition.contains(
                        member.columns(index.columns()).get(0).sql()));
    }

    /** Rows that tie are put in the order of their columns, unless a primary key has settled it. */
    private List<Key> sortKeys(boolean completes) {
        Map<String, Key> keys = new LinkedHashMap<>();
        for (int i = 0; i < sorted.size(); i++) {
            addSortKey(
                    keys, sorted.get(i), order.get(i).descending(), order.get(i).nullsFirst());
        }
        // HSQLDB fails if DISTINCT can follow one index and the order a shorter one.
        List<Term> primary = sources.members.size() == 1 && !grouping.isGrouped() && !distinct
                ? sources.members.get(0).primaryKey()
                : List.of();
        for (Relation.Output output : completes ? outputs : List.<Relation.Output>of()) {
            if (!output.label().isEmpty()
                    && (primary.isEmpty() || !primary.stream().allMatch(column -> keys.containsKey(column.sql())))) {
                addSortKey(keys, output.term(), false, true);
            }
        }

        return List.copyOf(keys.values());
    }

    /** Where NULL cannot occur, saying nothing of it lets PostgreSQL follow an index. */
    private void addSortKey(Map<String, Key> keys, Term term, boolean descending, boolean nullsFirst) {
        if (frame.isOuterUsedBy(term.sql())) {
            throw Refusal.of("An outer column in the order of a subquery");
        }
        if (term.constant() == null) {
            int place = place(term);
            String key = (place < 0 ? term.sql() : Integer.toString(place + 1)) + (descending ? " DESC" : "");
            // HSQLDB follows an index backwards, to find NULL last, unless some key asks for it there.
            String nulls =
                    !nullsFirst ? " NULLS LAST" : descending ? " NULLS FIRST, " + key + " NULLS LAST" : " NULLS FIRST";
            keys.putIfAbsent(term.sql(), new Key(term, descending, key + (term.nullable() ? nulls : "")));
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
