/**
 * The portable dialect's rules that hold on every engine: its types, the conversion of values, letter case, time zones,
 * and the names and indexes that a table has in a database. Start with {@code PortableType}.
 *
 * <p>The translators and the store both use this package. It depends only on {@code sql.engine}, {@code sql.schema},
 * {@code sql.syntax} and the protocol's types.
 */
@NullMarked
package io.quorate.sql.portable.translate.dialect;

import org.jspecify.annotations.NullMarked;
