/**
 * Digests and signatures. The signatures are behind interfaces, so that the simulator can use cheap ones. Start with
 * {@code SignatureScheme}. It depends only on the byte codec.
 */
@NullMarked
package io.quorate.crypto;

import org.jspecify.annotations.NullMarked;
