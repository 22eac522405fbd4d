/** What the log is made of: bundles, batches, votes and certificates. Depends on codec, crypto and membership. */
@NullMarked
package io.quorate.chain;

import org.jspecify.annotations.NullMarked;
