/** SOFAJRaft with a service that does no work, set up to be as fast as it can be with a synced log. */
@NullMarked
package io.quorate.benchmarks.jraft;

import org.jspecify.annotations.NullMarked;
