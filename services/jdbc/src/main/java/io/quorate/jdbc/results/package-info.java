/**
 * Implements JDBC's result sets and their metadata over a session's cursors.
 *
 * <p>Start with {@link io.quorate.jdbc.results.QuorateResultSet}. This package may depend on {@code session},
 * {@code values}, {@code errors} and {@code protocol}.
 */
@NullMarked
package io.quorate.jdbc.results;

import org.jspecify.annotations.NullMarked;
