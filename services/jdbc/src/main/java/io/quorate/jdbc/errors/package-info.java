/** The driver's SQLStates, and the exception class that goes with each. It depends on the JDK alone. */
@NullMarked
package io.quorate.jdbc.errors;

import org.jspecify.annotations.NullMarked;
