/** The plugin that Flyway finds on the class path. Nothing else in the driver depends on this package or on Flyway. */
@NullMarked
package io.quorate.jdbc.flyway;

import org.jspecify.annotations.NullMarked;
