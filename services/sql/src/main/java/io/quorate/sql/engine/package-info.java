/** What the service needs of a database. It depends on the syntax and the schema, and on no engine. */
@NullMarked
package io.quorate.sql.engine;

import org.jspecify.annotations.NullMarked;
