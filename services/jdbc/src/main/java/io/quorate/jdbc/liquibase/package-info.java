/** The extension that Liquibase finds on the class path. Nothing else in the driver depends on this package or on Liquibase. */
@NullMarked
package io.quorate.jdbc.liquibase;

import org.jspecify.annotations.NullMarked;
