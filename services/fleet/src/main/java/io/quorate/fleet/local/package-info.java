/** Replicas as directories and processes of this host. The command shares it; it is not API. */
@NullMarked
package io.quorate.fleet.local;

import org.jspecify.annotations.NullMarked;
