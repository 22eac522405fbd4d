/**
 * The engine of the dialect {@code h2}: an embedded H2 in memory, made deterministic. Start with {@code H2Engine}, then
 * {@code H2Statement} and {@code H2Call}.
 *
 * <p>Left alone, H2 visits rows in the order of their arrival, and plans by row counts that include other sessions'
 * changes. Which error a statement meets first, and how much work it does, would then differ between replicas. Its
 * tables are therefore replaced by {@link io.quorate.sql.h2.DeterministicTable}, through its hook for table engines. That
 * relies on classes outside H2's stable API, and is why only one version of H2 is accepted.
 *
 * <p>This package depends on its three subpackages, and on {@code sql.engine}, {@code sql.schema} and
 * {@code sql.syntax}.
 */
@NullMarked
package io.quorate.sql.h2;

import org.jspecify.annotations.NullMarked;
