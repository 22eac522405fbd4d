/** JDBC's connections and statements, over a session. */
@NullMarked
package io.quorate.jdbc.connection;

import org.jspecify.annotations.NullMarked;
