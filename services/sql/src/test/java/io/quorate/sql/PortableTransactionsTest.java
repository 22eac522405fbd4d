package io.quorate.sql;

import io.quorate.sql.engine.Engine;
import io.quorate.sql.store.Location;
import io.quorate.sql.store.PortableEngine;
import java.util.UUID;

/** The same transactions on the engine whose own locks would wait for ever. */
class PortableTransactionsTest extends TransactionsTest {
    @Override
    Engine engine() {
        return new PortableEngine(new Location("jdbc:hsqldb:mem:" + UUID.randomUUID(), "", ""));
    }
}
