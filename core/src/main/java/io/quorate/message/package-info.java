/** Everything that crosses the network, as immutable records. Depends on chain and what that depends on. */
@NullMarked
package io.quorate.message;

import org.jspecify.annotations.NullMarked;
