/**
 * The portable dialect: it types a statement, and writes SQL that H2, PostgreSQL and HSQLDB all answer alike.
 *
 * <p>An engine picks its own plan, so nothing may depend on one. No expression that it is given can fail, every order
 * that shows is whole, and work is bounded beforehand from the sizes of the tables. A client's text and numbers reach
 * it only as parameters. This package depends on the syntax and the schema, and opens no connection.
 */
@NullMarked
package io.quorate.sql.portable;

import org.jspecify.annotations.NullMarked;
