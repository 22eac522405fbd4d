/**
 * The client's side of the SQL protocol: how a statement is routed, the transcript of a transaction, the choice of a
 * master, snapshots, commits and the fetching of result pages.
 *
 * <p>Start with {@code ConnectionSession}, then read {@code DriverTransaction}. This package may depend on
 * {@code protocol}, {@code text}, {@code errors} and core's client. Of JDBC's own types it uses only exceptions and
 * savepoints.
 */
@NullMarked
package io.quorate.jdbc.session;

import org.jspecify.annotations.NullMarked;
