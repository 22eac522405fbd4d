/**
 * The lexical rules of SQL text, which the driver, the service and the shell share, and the driver's classification of
 * a statement by its first words. Only the service parses statements fully.
 *
 * <p>Start with {@link io.quorate.jdbc.text.SqlScanner}. This package depends on the JDK alone.
 */
@NullMarked
package io.quorate.jdbc.text;

import org.jspecify.annotations.NullMarked;
