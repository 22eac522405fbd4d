/**
 * Counts the memory that a running query holds inside H2, by inserting meters into the tree that H2 has prepared. Start
 * with {@code MemoryMeterInstaller}.
 *
 * <p>Sizes come from fixed formulas and never from the JVM, so that every replica refuses a query at the same row. This
 * package depends on H2, {@code sql.h2.internals} and {@code sql.engine}.
 */
@NullMarked
package io.quorate.sql.h2.memory;

import org.jspecify.annotations.NullMarked;
