/**
 * Access to H2's private parts that is not tied to one dialect: reflection, base classes for tables and indexes, and
 * ways to lift H2's limits and empty its caches. Start with {@code H2Reflection}.
 *
 * <p>All of it relies on one exact version of H2. It depends on no other package of the SQL service.
 */
@NullMarked
package io.quorate.sql.h2.internals;

import org.jspecify.annotations.NullMarked;
