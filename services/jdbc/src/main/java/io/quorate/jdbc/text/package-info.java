/** The little that the driver reads of SQL: where statements end, their first words, and their parameters. The service does the parsing. It depends on the JDK alone. */
@NullMarked
package io.quorate.jdbc.text;

import org.jspecify.annotations.NullMarked;
