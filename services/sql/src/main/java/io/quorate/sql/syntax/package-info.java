/**
 * The dialect: a grammar of exactly the SQL that is admitted. An engine never sees a client's text, only what is
 * written back from the trees made here, so what the grammar lacks cannot run. It depends on no engine and no schema.
 */
@NullMarked
package io.quorate.sql.syntax;

import org.jspecify.annotations.NullMarked;
