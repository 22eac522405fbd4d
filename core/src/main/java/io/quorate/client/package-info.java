/** A client's logic, deterministic and for one thread: sessions, bundles, reads, and whom to believe. Depends on host. */
@NullMarked
package io.quorate.client;

import org.jspecify.annotations.NullMarked;
