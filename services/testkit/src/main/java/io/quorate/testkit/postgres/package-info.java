/**
 * A real PostgreSQL server in a temporary directory, for the tests of SQL and for TPC-C's baseline. It needs PostgreSQL's
 * programs to be installed, and is not part of the test kit's API.
 */
@NullMarked
package io.quorate.testkit.postgres;

import org.jspecify.annotations.NullMarked;
