/** One program for each recipe of the tuple space. Each takes the client directory of a cluster that runs it. */
@NullMarked
package io.quorate.examples.tuples;

import org.jspecify.annotations.NullMarked;
