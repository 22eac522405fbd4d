package io.quorate.sql.state;

import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.reservation.OpenReservations;
import io.quorate.sql.reservation.SequenceCounters;
import io.quorate.sql.schema.DatabaseSchema;

/**
 * The replicated state of the SQL service: the rows, which an engine holds, and the schema, counters, reservations,
 * rights and quota, which the service holds beside them. Only ordered commands and a restore may change it, and
 * {@link DatabaseDump} writes all of it to a checkpoint.
 */
public final class DatabaseState {
    public final SqlEngine engine;
    final StorageQuota quota;
    public DatabaseSchema schema = DatabaseSchema.EMPTY;

    /** How much of the memory budget the schema uses. */
    long schemaBytes;

    public SequenceCounters counters = new SequenceCounters();
    public OpenReservations reservations = new OpenReservations();
    public RightsTable rights = new RightsTable();

    /**
     * Whether any command has run under the rules of a release after 1.0.0. Until one has, a dump must have exactly the
     * bytes that 1.0.0 wrote, or a replayed log would not give the checkpoints that it gave then.
     */
    public boolean currentRules;

    public DatabaseState(SqlEngine engine) {
        this.engine = engine;
        this.quota = new StorageQuota(engine);
        recount();
    }

    void setSchema(DatabaseSchema changed) {
        schema = changed;
        schemaBytes = SchemaHeapCost.of(changed);
        recount();
    }

    /** Updates the engine's memory count with the sizes of the schema, the rights and the reservations. */
    public void recount() {
        engine.memory().setOtherBytes(schemaBytes + rights.heapBytes() + reservations.heapBytes());
    }

    public byte[] administer(byte[] command) {
        return StorageQuota.isQuotaCommand(command) ? quota.administer(command) : rights.administer(command);
    }
}
