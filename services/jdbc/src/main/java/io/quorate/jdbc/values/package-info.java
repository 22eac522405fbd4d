/**
 * Converts between the protocol's values and the Java classes that JDBC gives and takes.
 *
 * <p>Start with {@code ParameterConversions} for what is sent, and {@code ResultConversions} for what is received. This
 * package may depend on {@code errors} and {@code protocol}.
 */
@NullMarked
package io.quorate.jdbc.values;

import org.jspecify.annotations.NullMarked;
