package io.quorate.sql;

import io.quorate.sql.engine.Engine;
import io.quorate.sql.schema.Schema;

/**
 * The replicated state of the SQL service: the rows, which an engine holds, and the schema, counters, reservations,
 * rights and quota, which the service holds beside them. Only ordered commands and a restore may change it, and
 * {@link Dump} writes all of it to a checkpoint.
 */
final class Database {
    final Engine engine;
    final Quota quota;
    Schema schema = Schema.EMPTY;

    /** How much of the memory budget the schema uses. */
    long schemaBytes;

    Counters counters = new Counters();
    Reservations reservations = new Reservations();
    Rights rights = new Rights();

    /**
     * Whether any command has run under the rules of a release after 1.0.0. Until one has, a dump must have exactly the
     * bytes that 1.0.0 wrote, or a replayed log would not give the checkpoints that it gave then.
     */
    boolean corrected;

    Database(Engine engine) {
        this.engine = engine;
        this.quota = new Quota(engine);
        recount();
    }

    void setSchema(Schema changed) {
        schema = changed;
        schemaBytes = SchemaCost.of(changed);
        recount();
    }

    /** Updates the engine's memory count with the sizes of the schema, the rights and the reservations. */
    void recount() {
        engine.memory().setOtherBytes(schemaBytes + rights.heapBytes() + reservations.heapBytes());
    }

    byte[] administer(byte[] command) {
        return Quota.takes(command) ? quota.administer(command) : rights.administer(command);
    }
}
