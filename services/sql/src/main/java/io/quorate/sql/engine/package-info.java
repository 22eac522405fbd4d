/**
 * The interface between the service and the database that stores a replica's rows, and the accounting of work and
 * memory that every such engine must apply alike.
 *
 * <p>Start with {@code SqlEngine}, {@code EngineSession} and {@code StatementContext}. This package may depend on
 * {@code schema}, {@code syntax} and the JDBC protocol, but not on a particular engine.
 */
@NullMarked
package io.quorate.sql.engine;

import org.jspecify.annotations.NullMarked;
