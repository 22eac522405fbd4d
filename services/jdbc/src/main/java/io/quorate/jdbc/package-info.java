/** The JDBC driver. Applications reach it by a URL, or through {@link io.quorate.jdbc.QuorateDataSource}. */
@NullMarked
package io.quorate.jdbc;

import org.jspecify.annotations.NullMarked;
