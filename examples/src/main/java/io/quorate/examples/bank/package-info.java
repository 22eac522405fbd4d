/** A small bank on Hibernate, HikariCP and Flyway. Only its URL is particular to Quorate. */
@NullMarked
package io.quorate.examples.bank;

import org.jspecify.annotations.NullMarked;
