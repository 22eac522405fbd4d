/**
 * The SQL service that replicas run, and its administration. Applications reach it through the JDBC driver. It depends
 * on the dialect, the schema and the engine's interface; only {@link io.quorate.sql.SqlService} names an engine.
 */
@NullMarked
package io.quorate.sql;

import org.jspecify.annotations.NullMarked;
