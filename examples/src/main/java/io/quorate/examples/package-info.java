/** Small programs that embed the library, to copy from. Each is run by a test. */
@NullMarked
package io.quorate.examples;

import org.jspecify.annotations.NullMarked;
