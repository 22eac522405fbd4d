/**
 * Translates parsed statements into SQL that H2 runs in bounded time and with the same result on every replica. Start
 * with {@code H2TranslationCache}, which runs the two passes.
 *
 * <p>The first pass, {@code StatementShapes}, infers a simplified type (a shape) for each value, and records the calls
 * and casts (guards) that must be written around it. The second pass writes the SQL. This package runs no statement,
 * and depends only on {@code sql.engine}, {@code sql.schema}, {@code sql.syntax}, the protocol's types and H2's values.
 */
@NullMarked
package io.quorate.sql.h2.translate;

import org.jspecify.annotations.NullMarked;
