/**
 * The limits on sizes and counts: those that the protocol fixes, in {@code ProtocolLimits}, and those that follow from
 * the size of the heap, in {@code HeapShares}.
 *
 * <p>It depends on nothing else in Quorate.
 */
@NullMarked
package io.quorate.protocol.limits;

import org.jspecify.annotations.NullMarked;
