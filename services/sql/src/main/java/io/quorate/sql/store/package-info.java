/**
 * The engine of the portable dialect: any of the supported databases, driven through plain JDBC.
 *
 * <p>The database answers the queries. A change is a query for the new rows, which this package checks against the
 * constraints and then writes by key. So no write can fail or wait in the database, and which error a statement meets
 * first owes nothing to its plan. It depends on {@code portable}, and only the {@link io.quorate.sql.store.Vendor}s
 * know one database from another.
 */
@NullMarked
package io.quorate.sql.store;

import org.jspecify.annotations.NullMarked;
