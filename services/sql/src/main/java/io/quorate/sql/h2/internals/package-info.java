/**
 * Access to H2 beneath JDBC: its private fields, and its trees of rows. The portable dialect reads and writes single rows
 * here, since a statement costs several times as much.
 */
@NullMarked
package io.quorate.sql.h2.internals;

import org.jspecify.annotations.NullMarked;
