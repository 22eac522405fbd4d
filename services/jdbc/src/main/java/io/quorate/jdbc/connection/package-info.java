/**
 * Implements JDBC's connections and statements by calling a session.
 *
 * <p>Start with {@link io.quorate.jdbc.connection.QuorateConnection}. This package may depend on {@code session},
 * {@code results}, {@code metadata}, {@code values}, {@code text}, {@code errors} and {@code protocol}.
 */
@NullMarked
package io.quorate.jdbc.connection;

import org.jspecify.annotations.NullMarked;
