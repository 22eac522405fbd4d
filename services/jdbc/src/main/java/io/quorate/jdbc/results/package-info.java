/** JDBC's result sets and their metadata, over a session's cursors. */
@NullMarked
package io.quorate.jdbc.results;

import org.jspecify.annotations.NullMarked;
