/**
 * Finds free ports for temporary clusters, such as those of a test, a benchmark or {@code quorate demo}. No replica or
 * client uses it, and it depends on nothing. It is in the core because that is the only module which the test kit, the
 * benchmarks and the command all depend on.
 */
@NullMarked
package io.quorate.scratch;

import org.jspecify.annotations.NullMarked;
