/** Fetching and serving decisions that are already made. Depends on host. */
@NullMarked
package io.quorate.catchup;

import org.jspecify.annotations.NullMarked;
