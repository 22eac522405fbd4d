/**
 * Small parts that the runtime's other packages share: the real clock, a single-thread executor, the loaders of the
 * durability module and of native signatures, and a replica's status row. It depends on no other package of the
 * runtime.
 */
@NullMarked
package io.quorate.runtime.support;

import org.jspecify.annotations.NullMarked;
