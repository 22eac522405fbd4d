/**
 * The parser and the syntax trees for exactly the SQL that the service accepts. An engine never sees a client's text,
 * only SQL that is generated from these trees, so whatever the grammar lacks cannot run.
 *
 * <p>Start with {@code DataStatementParser} and {@code Expression}. This package may depend on the JDBC module's
 * protocol and scanner, but not on the schema or an engine.
 */
@NullMarked
package io.quorate.sql.syntax;

import org.jspecify.annotations.NullMarked;
