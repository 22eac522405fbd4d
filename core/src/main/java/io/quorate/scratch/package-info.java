/** Ports and directories for clusters that live only for a test, a benchmark or a demonstration. Depends on nothing. */
@NullMarked
package io.quorate.scratch;

import org.jspecify.annotations.NullMarked;
