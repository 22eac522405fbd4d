package io.quorate.sql;

import io.quorate.sql.engine.SqlEngine;
import io.quorate.sql.portable.store.PortableEngine;
import io.quorate.sql.portable.store.vendor.DatabaseLocation;
import java.util.UUID;

/** The same transactions on the engine whose own locks would wait for ever. */
class PortableServiceTransactionsTest extends ServiceTransactionsTest {
    @Override
    SqlEngine engine() {
        return new PortableEngine(new DatabaseLocation("jdbc:hsqldb:mem:" + UUID.randomUUID(), "", ""));
    }
}
