/** What a replica needs of its disk, and the form of it that lives in memory. Depends on chain. */
@NullMarked
package io.quorate.storage;

import org.jspecify.annotations.NullMarked;
