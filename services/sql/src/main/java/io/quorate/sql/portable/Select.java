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
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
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

    /** For each output of the list, when it divides by zero. They stay here until it is known which rows reach them. */
    private final List<List<String>> listedZeroDivisors = new ArrayList<>();

    private final Sorting sorting;
    private final DivisorSearch search;
    private final String joined;
    private final String from;

    /** Whether it names one table, and its condition says nothing but the whole key. */
    private final boolean byKeyAlone;

    private boolean distinct;
    private boolean isForChange;
    private @Nullable Term having;

    private Select(Compilation compilation, Frame frame, List<Source> tables, @Nullable Expression where) {
        this.compilation = compilation;
        this.frame = frame;
        this.sources = new Sources(compilation, frame);
        this.grouping = new Grouping(compilation, frame);
        this.sorting = new Sorting(frame, outputs);

        this.joined = " FROM " + sources.write(tables);
        int mark = compilation.zeroDivisors.mark();
        int firstConjunct = frame.conjuncts.size();
        String filter =
                where == null ? "" : compilation.terms.filter(where, frame).sql();
        String postponed = Relation.join(sources.postponed.stream(), " AND ");
        this.from = DivisorSearch.where(joined, postponed, filter);
        this.search = new DivisorSearch(compilation, joined, from);
        for (String condition : compilation.zeroDivisors.takeOfRowsSince(mark)) {
            search.inJoinedRows(postponed, condition);
        }
        for (String condition : sources.postponedZeroDivisors) {
            search.inJoinedRows(
                    Frame.Conjunct.withoutDivisions(frame.conjuncts.subList(firstConjunct, frame.conjuncts.size())),
                    condition);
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
            return new Bound(1, found.steps() * select.search.divisions(), found.bytes());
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
        select.isForChange = true;
        Sources.Member member = select.sources.members.get(0);
        member.columns().forEach(select::addHidden);
        if (member.primaryKey().isEmpty()) {
            select.addHidden(hiddenKey(member));
        }
        for (Term column : member.primaryKey().isEmpty() ? member.columns() : member.primaryKey()) {
            select.sorting.add(new SortKey(StatementParser.DEFAULT, false, true), column);
        }
        int mark = compilation.zeroDivisors.mark();
        List<Term> terms = compilation.terms.all(values, frame);
        select.search.inRows(compilation.zeroDivisors.takeOfRowsSince(mark));
        for (int i = 0; i < terms.size(); i++) {
            select.addHidden(compilation.assigned(terms.get(i), targets.get(i)));
        }
        return select;
    }

    List<Relation.Output> outputs() {
        return outputs;
    }

    boolean isByKeyAlone() {
        return byKeyAlone && !grouping.isGrouped() && having == null;
    }

    /** If it only copies columns of the row with a given key, their places in the table. */
    int @Nullable [] copied() {
        if (!isByKeyAlone()) {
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
        Sources.Member member = soleSource();
        if (member == null || member.table() == null) {
            return null;
        }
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
                addHidden(search.flag(conditions));
            }
        }
    }

    /** For {@link #ofRows}, whose order is whole as it stands. */
    String ordered() {
        return text(terms()) + (isSingle() ? "" : sorting.sql());
    }

    /**
     * The relation, in a whole order if the order shows, and with what follows that.
     *
     * @param passesOrder whether to add what it sorts by to its columns, for the query that takes its rows
     */
    Relation relation(boolean ordered, boolean passesOrder, Cut cut) {
        List<Relation.Sorted> passed = new ArrayList<>();
        List<Term> sorted = sorting.terms();
        for (int i = 0; passesOrder && i < sorted.size(); i++) {
            if (place(sorted.get(i)) < 0) {
                addHidden(sorted.get(i));
            }
            passed.add(new Relation.Sorted(place(sorted.get(i)), sorting.direction(i)));
        }
        Sources.Member table = soleSource();
        String whole = ordered && !isSingle() ? sorting.wholeSql(table) : "";
        boolean stopsEarly = compilation.isCorrected()
                && !whole.isEmpty()
                && cut.isLimited()
                && table != null
                && sorting.followsPrimaryKey(table);
        String orderBy = stopsEarly ? sorting.primaryKeySql(Objects.requireNonNull(table)) : whole;
        String tail = orderBy + cut.sql();
        List<String> listed = listedZeroDivisors.stream().flatMap(List::stream).toList();
        if (stopsEarly && !listed.isEmpty() && !frame.isOuterUsedBy(from + listed)) {
            search.inFirstRows(listed, orderBy, cut.reached());
        } else if (cut.most() > 0) {
            search.inRows(listed);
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
                || search.divisions() > 0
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
                + sorting.terms().stream().mapToInt(term -> term.sql().length()).sum();
        boolean whole = grouping.isGrouped() && grouping.keys().isEmpty();
        List<Term> columns = Stream.concat(
                        terms().stream(), sorting.terms().stream().filter(term -> place(term) < 0))
                .toList();
        boolean countable = !frame.isOuterUsedBy(from);
        HeldRows held = new HeldRows(
                compilation.constants,
                join,
                grouping,
                columns,
                countable ? from : null,
                mostHeld,
                isForChange && isSingle());
        return sizes -> {
            Bound found = join.bound(sizes, chars, whole ? 0 : outputs.size());
            return new Bound(
                    whole ? 1 : found.rows(),
                    found.steps() * (1 + search.divisions()),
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
            Term value = keyed(key.value(), true);
            // Padding does not count in an order. With DISTINCT, an engine sorts only by what is selected.
            sorting.add(key, compilation.charged(value.type().padded() && !distinct ? Coercion.asChar(value) : value));
        }
        List<String> ofKeys = divisors.takeOfRowsSince(mark);
        frame.grouping = null;
        if (!body.groups().isEmpty() || having != null) {
            grouping.by(body.groups().stream()
                    .map(group -> compilation.charged(keyed(group, false)))
                    .toList());
            Stream<Term> used = Stream.of(terms().stream(), sorting.terms().stream(), Stream.ofNullable(having))
                    .flatMap(Function.identity());
            grouping.addDependents(sources.members, Relation.join(used.map(Term::sql), " "));
        }
        if (grouping.isGrouped() && frame.namedAfterGrouping) {
            throw Refusal.of("A subquery that names the columns of a group");
        }
        if (grouping.isGrouped()) {
            grouping.zeroDivisors.addAll(divisors.takeOfRowsSince(mark));
            search.inRows(grouping.zeroDivisors);
            search.inGroups(grouping, tested, null);
            search.inGroups(
                    grouping,
                    Stream.concat(listedZeroDivisors.stream().flatMap(List::stream), ofKeys.stream())
                            .distinct()
                            .toList(),
                    having);
            listedZeroDivisors.clear();
        } else {
            search.inRows(ofKeys);
            listedZeroDivisors.replaceAll(conditions -> ofKeys.containsAll(conditions) ? List.of() : conditions);
            if (!distinct) {
                sorting.inherit(sources.members);
            }
        }
        having = grouping.having(having, terms());
        // Each row gets its own copy of a constant.
        terms().stream().filter(term -> term.constant() != null).forEach(term -> frame.texts.add(term::longest));
        outputs.replaceAll(output -> new Relation.Output(output.label(), grouping.over(output.term())));
        sorting.over(grouping);
        having = having == null ? null : grouping.over(having);
        if (distinct && sorting.terms().stream().anyMatch(term -> place(term) < 0)) {
            throw SqlError.invalid("With DISTINCT, ORDER BY can name only what is selected.");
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

    private String text(List<Term> columns) {
        return (distinct ? "SELECT DISTINCT " : "SELECT ")
                + Relation.list(columns)
                + grouping.around(from)
                + (having == null ? "" : " HAVING " + having.sql());
    }

    private int place(Term term) {
        return Relation.place(outputs, term);
    }

    /**
     * The source whose rows are the rows of this SELECT, if there is one. DISTINCT rules it out also since HSQLDB fails if that
     * can follow one index and the order a shorter one.
     */
    private Sources.@Nullable Member soleSource() {
        return distinct || grouping.isGrouped() || sources.members.size() != 1 ? null : sources.members.get(0);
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
