/**
 * The replicated state of the SQL service, how a definition changes it, and its checkpoint format.
 *
 * <p>Start with {@code DatabaseState}. This package may depend on {@code reservation}, {@code engine}, {@code schema},
 * {@code syntax} and the JDBC protocol. Of the engines it knows only the portable dialect's name.
 */
@NullMarked
package io.quorate.sql.state;

import org.jspecify.annotations.NullMarked;
