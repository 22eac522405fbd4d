package io.quorate.sql;

import io.quorate.sql.engine.Engine;
import io.quorate.sql.schema.Schema;

/** The replicated state: the rows in an engine, and what the service keeps beside them. */
final class Database {
    final Engine engine;
    final Quota quota;
    Schema schema = Schema.EMPTY;

    /** What the schema counts for in the memory budget. */
    long schemaBytes;

    Counters counters = new Counters();
    Reservations reservations = new Reservations();
    Rights rights = new Rights();

    /** False while only commands of release 1.0.0 have run, after which a dump must have the bytes that it had there. */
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

    /** Brings the memory's count of all but the rows up to date. */
    void recount() {
        engine.memory().setOtherBytes(schemaBytes + rights.heapBytes() + reservations.heapBytes());
    }

    byte[] administer(byte[] command) {
        return Quota.takes(command) ? quota.administer(command) : rights.administer(command);
    }
}
