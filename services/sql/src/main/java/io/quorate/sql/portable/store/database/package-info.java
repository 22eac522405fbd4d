/**
 * The portable dialect's use of a database through JDBC: connections, the tables as they are stored, and batches of row
 * writes. Start with {@code DatabaseConnectionPool} and {@code StoredTable}.
 *
 * <p>This package knows nothing of clients' statements, row locks or charges. It depends on {@code store.vendor},
 * {@code store.h2}, and the dialect's types and plans.
 */
@NullMarked
package io.quorate.sql.portable.store.database;

import org.jspecify.annotations.NullMarked;
