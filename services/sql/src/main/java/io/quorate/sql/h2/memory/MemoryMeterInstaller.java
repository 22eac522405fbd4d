package io.quorate.sql.h2.memory;

import io.quorate.sql.h2.internals.H2Reflection;
import io.quorate.sql.h2.internals.PreparedQueries;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.h2.command.CommandContainer;
import org.h2.command.Prepared;
import org.h2.command.query.Query;
import org.h2.command.query.Select;
import org.h2.engine.SessionLocal;
import org.h2.expression.ExpressionColumn;
import org.h2.expression.analysis.DataAnalysisOperation;
import org.h2.index.QueryExpressionIndex;
import org.h2.index.RecursiveIndex;
import org.h2.table.TableFilter;
import org.jspecify.annotations.Nullable;

/**
 * Installs meters in the tree that H2 has prepared for a statement, at each place where a row, a group or a computed
 * value is kept until a result is complete. The meters are added after planning and pass every value through, so they
 * change no plan and no result.
 */
public final class MemoryMeterInstaller {
    private static final Field OWNER = H2Reflection.field(DataAnalysisOperation.class, "select");

    /** This field of a prepared tree is 0 while H2 is preparing the statement again. */
    private static final Field SCHEMA_VERSION = H2Reflection.field(Prepared.class, "modificationMetaId");

    private final HeldMemory memory;
    private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Select, SelectMemoryMeter> meters = new IdentityHashMap<>();

    /** H2 parses a recursive query only when it first reads it. */
    private final List<RecursiveIndex> unparsed = new ArrayList<>();

    private @Nullable Prepared metered;

    public MemoryMeterInstaller(HeldMemory memory) {
        this.memory = memory;
    }

    /**
     * Adds meters to whatever parts of the session's running statement have none yet. H2 builds a new tree for each run
     * of a statement with LIKE, and a tree is left alone until it is finished.
     */
    public void attach(SessionLocal session) {
        if (!(session.getCurrentCommand() instanceof CommandContainer command
                && H2Reflection.get(PreparedQueries.TREE, command) instanceof Prepared tree)) {
            return;
        }
        if (!tree.equals(metered)) {
            if (Long.valueOf(0).equals(H2Reflection.get(SCHEMA_VERSION, tree))) {
                return;
            }
            seen.clear();
            meters.clear();
            unparsed.clear();
            metered = tree;
            meter(tree);
        }
        for (int i = unparsed.size() - 1; i >= 0; i--) {
            Query query = unparsed.get(i).getQuery();
            if (query != null) {
                unparsed.remove(i);
                meter(query);
                metersOf(query).forEach(meter -> meter.tally.keepEveryRun());
            }
        }
    }

    /** Resets the counts, since the next parameter set of a batch begins with nothing held. */
    public void forget() {
        meters.values().forEach(meter -> meter.tally.forget());
    }

    private void meter(Object root) {
        List<Object> nodes = PreparedTreeWalker.nodes(root, seen);
        for (Object node : nodes) {
            if (node instanceof DataAnalysisOperation function) {
                meterOf((Select) Objects.requireNonNull(H2Reflection.get(OWNER, function)))
                        .add(function);
            } else if (node instanceof ExpressionColumn column) {
                meterReference(column);
            } else if (node instanceof RecursiveIndex recursion) {
                unparsed.add(recursion);
            } else if (node instanceof TableFilter table
                    && table.getIndex() instanceof QueryExpressionIndex index
                    && index.getQuery() != null) {
                metersOf(index.getQuery()).forEach(meter -> meter.tally.addReader());
            }
        }
        for (Object node : nodes) {
            if (node instanceof Select select) {
                meterOf(select).install();
            }
        }
    }

    /**
     * Counts a reference to a column. Groups and windows keep the columns that they name, and with them the long values
     * that a subquery computed in its earlier runs.
     */
    private void meterReference(ExpressionColumn column) {
        TableFilter table = column.getTableFilter();
        if (table == null || table.getSelect() == null) {
            return;
        }
        SelectMemoryMeter reader = meterOf(table.getSelect());
        boolean computed = reader.keepsColumns() && !H2ValueSizes.areShared(column);
        reader.addColumnReference(computed ? H2ValueSizes.VALUE_BYTES : 0);
        if (computed
                && H2ValueSizes.mayBeLong(column)
                && table.getIndex() instanceof QueryExpressionIndex index
                && index.getQuery() != null) {
            metersOf(index.getQuery()).forEach(meter -> meter.tally.keepEveryRun());
        }
    }

    private Stream<SelectMemoryMeter> metersOf(Query query) {
        return PreparedTreeWalker.parts(query).stream()
                .filter(Select.class::isInstance)
                .map(part -> meterOf((Select) part));
    }

    private SelectMemoryMeter meterOf(Select select) {
        return meters.computeIfAbsent(select, unknown -> new SelectMemoryMeter(select, memory));
    }
}
