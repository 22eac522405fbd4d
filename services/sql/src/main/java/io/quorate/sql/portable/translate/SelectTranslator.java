package io.quorate.sql.portable.translate;

import io.quorate.sql.portable.translate.dialect.DatabaseNames;
import io.quorate.sql.portable.translate.dialect.DialectErrors;
import io.quorate.sql.portable.translate.dialect.PortableType;
import io.quorate.sql.portable.translate.plan.CostBound;
import io.quorate.sql.portable.translate.plan.OffsetAndLimit;
import io.quorate.sql.portable.translate.plan.TranslatedQuery;
import io.quorate.sql.portable.translate.plan.TypedTerm;
import io.quorate.sql.schema.ColumnDefinition;
import io.quorate.sql.schema.TableDefinition;
import io.quorate.sql.schema.TableNameScope;
import io.quorate.sql.syntax.DataStatementParser;
import io.quorate.sql.syntax.Expression;
import io.quorate.sql.syntax.FromItem;
import io.quorate.sql.syntax.QueryBody;
import io.quorate.sql.syntax.SortKey;
import io.quorate.sql.syntax.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Translates one SELECT together with its ORDER BY. It combines {@link FromAndWhere}, {@link SelectList},
 * {@link GroupByTranslator} and {@link OrderByTranslator} into one SQL text and one cost bound, and decides in which rows each division by
 * zero must be looked for.
 */
final class SelectTranslator {
    private final StatementCompilation compilation;
    private final ColumnScope columnScope;
    private final FromAndWhere rows;
    private final SelectList list;
    private final GroupByTranslator grouping;
    private final OrderByTranslator sorting;
    private boolean distinct;
    private boolean isForChange;
    private @Nullable TypedTerm having;

    private SelectTranslator(
            StatementCompilation compilation,
            ColumnScope columnScope,
            List<FromItem> tables,
            @Nullable Expression where) {
        this.compilation = compilation;
        this.columnScope = columnScope;
        this.rows = new FromAndWhere(compilation, columnScope, tables, where);
        this.list = new SelectList(compilation, columnScope);
        this.grouping = new GroupByTranslator(compilation, columnScope);
        this.sorting = new OrderByTranslator(columnScope, list.outputs);
    }

    static SelectTranslator of(
            StatementCompilation compilation, ColumnScope columnScope, QueryBody.Select written, List<SortKey> order) {
        QueryBody.Select body =
                compilation.usesCurrentRules() ? AntiJoinRewriter.rewritten(written, columnScope.scope) : written;
        if (Math.max(body.groups().size(), order.size()) > TranslatedQuery.MAX_COLUMNS / 2) {
            throw SqlError.limit("the keys of GROUP BY or ORDER BY", TranslatedQuery.MAX_COLUMNS / 2);
        }
        if (body.distinct() || !body.groups().isEmpty()) {
            compilation.constants.share();
        }
        SelectTranslator select = new SelectTranslator(compilation, columnScope, body.from(), body.where());
        select.distinct = body.distinct();
        select.translateClauses(body, order);
        return select;
    }

    /**
     * Builds the SELECT behind an UPDATE or DELETE. It returns each whole row, then its hidden key if it has one, and
     * then the values.
     */
    static SelectTranslator ofRows(
            StatementCompilation compilation,
            TableDefinition table,
            String alias,
            @Nullable Expression where,
            List<Expression> values,
            List<ColumnDefinition> targets) {
        ColumnScope columnScope = new ColumnScope(new TableNameScope(compilation.schema), null);
        SelectTranslator select = new SelectTranslator(
                compilation, columnScope, List.of(new FromItem.Named(table.name(), alias, List.of())), where);
        select.isForChange = true;
        FromTranslator.Member member = select.rows.sources.members.get(0);
        member.columns().forEach(select.list::addHidden);
        if (member.primaryKey().isEmpty()) {
            select.list.addHidden(hiddenKey(member));
        }
        for (TypedTerm column : member.primaryKey().isEmpty() ? member.columns() : member.primaryKey()) {
            select.sorting.add(new SortKey(DataStatementParser.DEFAULT, false, true), column);
        }
        int mark = compilation.zeroDivisors.mark();
        List<TypedTerm> terms = compilation.terms.all(values, columnScope);
        select.rows.search.inRows(compilation.zeroDivisors.takeOfRowsSince(mark));
        for (int i = 0; i < terms.size(); i++) {
            select.list.addHidden(compilation.assigned(terms.get(i), targets.get(i)));
        }
        return select;
    }

    List<TranslatedQuery.Output> outputs() {
        return list.outputs;
    }

    boolean isByKeyAlone() {
        return rows.byKeyAlone && !grouping.isGrouped() && having == null;
    }

    /** If it only copies columns of the row with a given key, their positions in the table. Otherwise null. */
    int @Nullable [] copied() {
        if (!isByKeyAlone()) {
            return null;
        }
        List<String> columns = rows.sources.members.get(0).columns().stream()
                .map(TypedTerm::sql)
                .toList();
        int[] places = list.terms().stream()
                .mapToInt(term -> columns.indexOf(term.sql()))
                .toArray();
        return IntStream.of(places).allMatch(place -> place >= 0) ? places : null;
    }

    /**
     * For FOR UPDATE: adds each row's key as hidden columns, and returns the table to lock. It returns null unless the
     * rows are those of one table.
     */
    @Nullable
    TableDefinition addKey() {
        FromTranslator.Member member = soleSource();
        if (member == null || member.table() == null) {
            return null;
        }
        (member.primaryKey().isEmpty() ? List.of(hiddenKey(member)) : member.primaryKey()).forEach(list::addHidden);
        return member.table();
    }

    /**
     * For a subquery in FROM without a limit: leaves the divisions of its columns to the enclosing query. That query may never use a
     * column, or not in every row, and must not fail for a division that it does not reach.
     */
    void flagZeroDivisors() {
        if (!distinct) {
            list.flagZeroDivisors(rows.search);
        }
    }

    /** The SQL of a SELECT from {@link #ofRows}, whose sort keys already give a total order. */
    String ordered() {
        return text(list.terms()) + (isSingle() ? "" : sorting.sql());
    }

    /**
     * Finishes the translation.
     *
     * @param ordered whether the order of the rows is visible, so that it must be made total
     * @param passesOrder whether to add the sort keys as hidden columns, so that the enclosing query can keep the
     *     order
     */
    TranslatedQuery relation(boolean ordered, boolean passesOrder, OffsetAndLimit cut) {
        List<TranslatedQuery.Sorted> passed = new ArrayList<>();
        List<TypedTerm> sorted = sorting.terms();
        for (int i = 0; passesOrder && i < sorted.size(); i++) {
            if (list.place(sorted.get(i)) < 0) {
                list.addHidden(sorted.get(i));
            }
            passed.add(new TranslatedQuery.Sorted(list.place(sorted.get(i)), sorting.direction(i)));
        }
        FromTranslator.Member table = soleSource();
        String whole = ordered && !isSingle() ? sorting.wholeSql(table) : "";
        boolean stopsEarly = compilation.usesCurrentRules()
                && !whole.isEmpty()
                && cut.isLimited()
                && table != null
                && sorting.followsPrimaryKey(table);
        String orderBy = stopsEarly ? sorting.primaryKeySql(Objects.requireNonNull(table)) : whole;
        String tail = orderBy + cut.sql();
        List<String> listed = list.zeroDivisors.stream().flatMap(List::stream).toList();
        if (stopsEarly && !listed.isEmpty() && !columnScope.isOuterUsedBy(rows.from + listed)) {
            rows.search.inFirstRows(listed, orderBy, cut.reached());
        } else if (cut.most() > 0) {
            rows.search.inRows(listed);
        }
        CostBound.Estimate uncut = estimate(stopsEarly ? (double) cut.reached() : Double.POSITIVE_INFINITY);
        return new TranslatedQuery(
                List.copyOf(list.outputs),
                conversions -> text(IntStream.range(0, list.outputs.size())
                                .mapToObj(i -> TranslatedQuery.converted(
                                        list.outputs.get(i).term(),
                                        conversions.get(i),
                                        distinct || !cut.sql().isEmpty()))
                                .toList())
                        + tail,
                sizes -> {
                    CostBound bound = uncut.of(sizes);
                    return new CostBound(Math.min(bound.rows(), (double) cut.most()), bound.steps(), bound.bytes());
                },
                cut.most() <= 1 || isSingle(),
                key(),
                passed);
    }

    /**
     * Rewrites an EXISTS on this SELECT as an IN whose subquery names no outer column, so that an engine runs it once
     * and not for each outer row. It returns null unless a single equality ties this SELECT to the outer row, and no
     * index serves that equality.
     */
    @Nullable
    TypedTerm asMembership() {
        List<ColumnScope.Conjunct> ties = columnScope.conjuncts.stream()
                .filter(conjunct -> columnScope.isOuterUsedBy(conjunct.sql()))
                .toList();
        if (ties.size() != 1
                || ties.get(0).sides().isEmpty()
                || !rows.joinCost.isScan()
                || grouping.isGrouped()
                || rows.search.divisions() > 0
                || list.zeroDivisors.stream().anyMatch(conditions -> !conditions.isEmpty())) {
            return null;
        }
        List<TypedTerm> sides = ties.get(0).sides();
        int ownSide = columnScope.isUsedBy(sides.get(0).sql()) ? 0 : 1;
        TypedTerm own = sides.get(ownSide);
        TypedTerm outer = sides.get(1 - ownSide);
        // The work of an expression on the outer row is charged to this SELECT, which would then count only once.
        if (columnScope.isOuterUsedBy(own.sql())
                || columnScope.isUsedBy(outer.sql())
                || own.isLoose()
                || !outer.isColumn()) {
            return null;
        }
        PortableType common = own.type().commonWith(outer.type());
        list.outputs.clear();
        list.addHidden(own.widened(common));
        Stream<String> rest = columnScope.conjuncts.stream()
                .map(ColumnScope.Conjunct::sql)
                .filter(sql -> !columnScope.isOuterUsedBy(sql));
        return TypedTerm.test(outer.widened(common).sql() + " IN (SELECT " + TranslatedQuery.list(list.terms())
                + rows.joined + " WHERE "
                + TranslatedQuery.join(Stream.concat(rest, Stream.of(own.sql() + " IS NOT NULL")), " AND ") + ")");
    }

    CostBound.Estimate estimate() {
        return estimate(Double.POSITIVE_INFINITY);
    }

    /** @param mostHeld the rows after which an engine stops */
    private CostBound.Estimate estimate(double mostHeld) {
        int chars = rows.from.length()
                + list.terms().stream().mapToInt(term -> term.sql().length()).sum()
                + (having == null ? 0 : having.sql().length())
                + sorting.terms().stream().mapToInt(term -> term.sql().length()).sum();
        boolean whole = grouping.isGrouped() && grouping.keys().isEmpty();
        List<TypedTerm> columns = Stream.concat(
                        list.terms().stream(), sorting.terms().stream().filter(term -> list.place(term) < 0))
                .toList();
        boolean countable = !columnScope.isOuterUsedBy(rows.from);
        ResultMemoryEstimator held = new ResultMemoryEstimator(
                compilation.constants,
                rows.joinCost,
                grouping,
                columns,
                countable ? rows.from : null,
                mostHeld,
                isForChange && isSingle());
        return sizes -> {
            CostBound found = rows.joinCost.bound(sizes, chars, whole ? 0 : list.outputs.size());
            return new CostBound(
                    whole ? 1 : found.rows(),
                    found.steps() * (1 + rows.search.divisions()),
                    found.bytes() + held.bytes(sizes, found));
        };
    }

    private void translateClauses(QueryBody.Select body, List<SortKey> keys) {
        columnScope.grouping = grouping;
        ZeroDivisorConditions divisors = compilation.zeroDivisors;
        int mark = divisors.mark();
        body.items().forEach(list::addItem);
        having = body.having() == null ? null : compilation.terms.condition(body.having(), columnScope);
        List<String> tested = divisors.takeOfRowsSince(mark);
        for (SortKey key : keys) {
            TypedTerm value = list.keyed(key.value(), true);
            // Padding does not count in an order. With DISTINCT, an engine sorts only by what is selected.
            sorting.add(
                    key, compilation.charged(value.type().padded() && !distinct ? TypeCoercion.asChar(value) : value));
        }
        List<String> ofKeys = divisors.takeOfRowsSince(mark);
        columnScope.grouping = null;
        if (!body.groups().isEmpty() || having != null) {
            grouping.by(body.groups().stream()
                    .map(group -> compilation.charged(list.keyed(group, false)))
                    .toList());
            Stream<TypedTerm> used = Stream.of(
                            list.terms().stream(), sorting.terms().stream(), Stream.ofNullable(having))
                    .flatMap(Function.identity());
            grouping.addDependents(rows.sources.members, TranslatedQuery.join(used.map(TypedTerm::sql), " "));
        }
        if (grouping.isGrouped() && columnScope.namedAfterGrouping) {
            throw DialectErrors.unsupported("A subquery that names the columns of a group");
        }
        if (grouping.isGrouped()) {
            grouping.zeroDivisors.addAll(divisors.takeOfRowsSince(mark));
            rows.search.inRows(grouping.zeroDivisors);
            rows.search.inGroups(grouping, tested, null);
            rows.search.inGroups(
                    grouping,
                    Stream.concat(list.zeroDivisors.stream().flatMap(List::stream), ofKeys.stream())
                            .distinct()
                            .toList(),
                    having);
            list.zeroDivisors.clear();
        } else {
            rows.search.inRows(ofKeys);
            list.zeroDivisors.replaceAll(conditions -> ofKeys.containsAll(conditions) ? List.of() : conditions);
            if (!distinct) {
                sorting.inherit(rows.sources.members);
            }
        }
        having = grouping.having(having, list.terms());
        // Each row gets its own copy of a constant.
        list.terms().stream()
                .filter(term -> term.constant() != null)
                .forEach(term -> columnScope.texts.add(term::longest));
        list.outputs.replaceAll(output -> new TranslatedQuery.Output(output.label(), grouping.over(output.term())));
        sorting.over(grouping);
        having = having == null ? null : grouping.over(having);
        if (distinct && sorting.terms().stream().anyMatch(term -> list.place(term) < 0)) {
            throw SqlError.invalid("With DISTINCT, ORDER BY can name only what is selected.");
        }
    }

    private static TypedTerm hiddenKey(FromTranslator.Member member) {
        return TypedTerm.of(member.alias() + "." + DatabaseNames.ROW, PortableType.BIGINT);
    }

    private String text(List<TypedTerm> columns) {
        return (distinct ? "SELECT DISTINCT " : "SELECT ")
                + TranslatedQuery.list(columns)
                + grouping.around(rows.from)
                + (having == null ? "" : " HAVING " + having.sql());
    }

    /**
     * The one table or subquery whose rows are the rows of this SELECT, or null. DISTINCT gives null too, also because
     * HSQLDB fails if DISTINCT can follow one index and the order a shorter one.
     */
    private FromTranslator.@Nullable Member soleSource() {
        return distinct || grouping.isGrouped() || rows.sources.members.size() != 1
                ? null
                : rows.sources.members.get(0);
    }

    private boolean isSingle() {
        return (grouping.isGrouped() && grouping.keys().isEmpty()) || rows.joinCost.isSingle();
    }

    private List<Integer> key() {
        List<TypedTerm> key = grouping.isGrouped()
                ? grouping.keys().stream().map(grouping::over).toList()
                : distinct
                        ? list.terms()
                        : rows.sources.members.size() == 1
                                ? rows.sources.members.get(0).primaryKey()
                                : List.of();
        List<Integer> places = key.stream().map(list::place).toList();
        return places.contains(-1) ? List.of() : places;
    }
}
