/**
 * Runs statements and transactions in an engine, both speculatively on the master and in the replay at commit.
 *
 * <p>Start with {@code ReplayableTransaction}, then read {@code StatementRunner} and {@code SpeculativeTransactions}.
 * This package may depend on {@code state}, {@code reservation}, {@code engine}, {@code schema}, {@code syntax} and the
 * JDBC protocol, but not on a particular engine.
 */
@NullMarked
package io.quorate.sql.execution;

import org.jspecify.annotations.NullMarked;
