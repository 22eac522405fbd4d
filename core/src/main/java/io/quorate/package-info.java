/**
 * The API: write a {@link io.quorate.Service}, make a {@link io.quorate.Cluster}, run each {@link io.quorate.Replica}
 * and call them through a {@link io.quorate.Client}. It depends on no other package; the builders' implementations
 * are found by {@link java.util.ServiceLoader}.
 */
@NullMarked
package io.quorate;

import org.jspecify.annotations.NullMarked;
