/**
 * The engine of the portable dialect: it runs transactions and snapshots on any of the supported databases. Start with
 * {@code PortableEngine} and {@code PortableSession}.
 *
 * <p>The database answers the queries. A change is executed as a query for the affected rows, after which this package
 * builds the new rows, checks the constraints and writes the rows by key. No write can therefore fail or wait in the
 * database, and the first error that a statement meets does not depend on the database's plan.
 *
 * <p>This package depends on its subpackages, on {@code portable.translate}, and on {@code sql.engine},
 * {@code sql.schema} and {@code sql.syntax}.
 */
@NullMarked
package io.quorate.sql.portable.store;

import org.jspecify.annotations.NullMarked;
