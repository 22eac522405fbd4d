/** Digests and signatures, behind interfaces that a simulation can fill cheaply. Depends on codec. */
@NullMarked
package io.quorate.crypto;

import org.jspecify.annotations.NullMarked;
