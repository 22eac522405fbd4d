/**
 * The portable dialect's use of H2 beneath JDBC: its class of tables, direct reads and writes of single rows, and
 * bounds on the heap that a database in files takes. Start with {@code PortableH2Table} and {@code DirectCommit}.
 *
 * <p>H2's files hold the full names of {@code PortableTableEngine} and {@code LetterCaseFunctions}, so this package
 * must keep its name, and the module must export it to H2. It depends on H2, {@code sql.h2.internals},
 * {@code translate.dialect} and {@code sql.syntax}.
 */
@NullMarked
package io.quorate.sql.portable.store.h2;

import org.jspecify.annotations.NullMarked;
