/**
 * Translates statements of the portable dialect into SQL that H2, PostgreSQL and HSQLDB all answer alike. Start with
 * {@code StatementCompilation}. The translators call each other recursively, as the grammar of SQL does.
 *
 * <p>An engine (the database behind a replica) picks its own plan, so nothing may depend on that plan. No expression
 * that an engine is given can fail, every visible order is total, and work is bounded beforehand from the sizes of the
 * tables. A client's texts and numbers reach the engine only as parameters. A statement is charged by the length of its
 * translated SQL, so changing that SQL can change how an existing log replays.
 *
 * <p>This package depends on its two subpackages, and on {@code sql.engine}, {@code sql.schema} and {@code sql.syntax}.
 * It opens no connection.
 */
@NullMarked
package io.quorate.sql.portable.translate;

import org.jspecify.annotations.NullMarked;
