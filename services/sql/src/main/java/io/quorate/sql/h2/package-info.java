/**
 * Embedded H2, in memory, as an engine.
 *
 * <p>Left alone, H2 visits rows in the order of their arrival and plans by row counts that include other sessions'
 * changes. Which error a statement meets first, and how much work it does, would then differ between replicas. So its
 * tables are replaced by {@link io.quorate.sql.h2.OrderedTable}, through its hook for table engines. That relies on
 * classes outside H2's stable API, and is why only one version of H2 is accepted.
 */
@NullMarked
package io.quorate.sql.h2;

import org.jspecify.annotations.NullMarked;
