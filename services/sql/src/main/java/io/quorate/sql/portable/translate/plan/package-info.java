/**
 * What translation produces: typed expressions, queries, their constants, and the bounds on their cost. Start with
 * {@code TypedTerm} for an expression, and {@code QueryPlan} for the finished query that the store runs.
 *
 * <p>This package depends on {@code translate.dialect}, {@code sql.engine}, {@code sql.schema} and {@code sql.syntax},
 * and not on the translators.
 */
@NullMarked
package io.quorate.sql.portable.translate.plan;

import org.jspecify.annotations.NullMarked;
