package io.quorate.sql.store;

import io.quorate.jdbc.protocol.Column;
import io.quorate.sql.engine.Context;
import io.quorate.sql.engine.Session;
import io.quorate.sql.engine.Snapshot;
import io.quorate.sql.engine.Unfinished;
import io.quorate.sql.h2.internals.PortableTables;
import io.quorate.sql.portable.Bind;
import io.quorate.sql.portable.Type;
import io.quorate.sql.schema.Schema;
import io.quorate.sql.syntax.Parsed;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot of the portable dialect: a read-only transaction of the database, with the sizes that the tables had when
 * it began. Queries are charged by those sizes, so that every replica charges them alike whenever it runs them.
 */
final class PortableSnapshot implements Snapshot, VisibleRows {
    private static final Logger LOG = LoggerFactory.getLogger(PortableSnapshot.class);

    /** A table as it was at one commit. */
    record Size(Stored table, long rows, long bytes, int[] longest) {
        Size(Stored table) {
            this(
                    table,
                    table.rows,
                    table.bytes,
                    IntStream.of(table.all()).map(table.lengths::longest).toArray());
        }
    }

    private final Links links;
    private final Link link;
    private final Plans plans;
    private final Map<String, Size> sizes;
    private final boolean inHeap;
    private boolean usable = true;

    PortableSnapshot(Links links, Link link, Plans plans, Map<String, Size> sizes, boolean inHeap) {
        this.links = links;
        this.link = link;
        this.plans = plans;
        this.sizes = sizes;
        this.inHeap = inHeap;
    }

    @Override
    public Session.Query prepare(Parsed parsed, List<@Nullable Object> known, Schema schema, Context context) {
        return new Session.Query() {
            @Override
            public void query(
                    List<@Nullable Object> parameters,
                    long maxRows,
                    Function<List<Column>, Consumer<@Nullable Object[]>> result) {
                Plans.Run run = PortableQuery.plan(plans, parsed, parameters, maxRows, schema, context);
                Consumer<@Nullable Object[]> rows = PortableQuery.rows(run.plan(), result, context);
                Extent extent = Admission.admit(run, PortableSnapshot.this, context);
                PortableSnapshot.this.query(run.statement(), run.plan().types(), extent, rows);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void query(Bind query, List<Type> columns, Extent extent, Consumer<@Nullable Object[]> rows) {
        if (!usable) {
            throw new Unfinished();
        }
        PortableTables.setReadsSnapshot(true);
        try {
            link.query(query, columns, extent, rows);
        } catch (SQLException e) {
            resume();
            links.requireProvoked(e);
            throw Links.provoked(e);
        } finally {
            PortableTables.setReadsSnapshot(false);
            releaseLocks();
        }
    }

    @Override
    public void interrupt() {
        try {
            link.cancel();
        } catch (SQLException | RuntimeException e) {
            // HSQLDB throws an unchecked exception if the query ends meanwhile. The caller may be an ordered command,
            // whose result must not depend on this replica's timing.
            LOG.debug("A query of the database was not cancelled", e);
        }
    }

    @Override
    public void close() {
        links.closeSnapshot(link, usable);
    }

    @Override
    public Stored table(String name) {
        return size(name).table();
    }

    @Override
    public long rows(Stored table) {
        return size(table.table.name()).rows();
    }

    @Override
    public long bytes(Stored table) {
        return size(table.table.name()).bytes();
    }

    @Override
    public int longest(Stored table, int column) {
        return size(table.table.name()).longest()[column];
    }

    @Override
    public boolean areInHeap() {
        return inHeap;
    }

    /** Does nothing, since a snapshot has no changes. */
    @Override
    public void reveal(Stored table, List<@Nullable Object> start) {}

    private Size size(String table) {
        return Objects.requireNonNull(sizes.get(table));
    }

    private void releaseLocks() {
        try {
            links.vendor.releaseSnapshotLocks(link.connection());
        } catch (SQLException e) {
            usable = false;
        }
    }

    private void resume() {
        try {
            usable = links.vendor.resumeSnapshot(link.connection());
        } catch (SQLException e) {
            usable = false;
        }
    }
}
