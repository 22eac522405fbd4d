/** The client's side of transactions: the record of steps, the choice of a master, commits and pages. It depends on the protocol and on core's API, and of JDBC knows only exceptions and savepoints. */
@NullMarked
package io.quorate.jdbc.session;

import org.jspecify.annotations.NullMarked;
