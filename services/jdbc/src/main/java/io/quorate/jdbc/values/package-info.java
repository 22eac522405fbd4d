/** Conversions between the protocol's values and the classes that JDBC gives and takes. */
@NullMarked
package io.quorate.jdbc.values;

import org.jspecify.annotations.NullMarked;
