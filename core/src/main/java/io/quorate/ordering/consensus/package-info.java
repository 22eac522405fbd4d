/** The messages of one instance after another, and the certificates that they add up to. Depends on host. */
@NullMarked
package io.quorate.ordering.consensus;

import org.jspecify.annotations.NullMarked;
