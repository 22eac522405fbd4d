/**
 * The entry points behind the API: the implementations of the three builders and of maintenance, which
 * {@link java.util.ServiceLoader} finds. They read credentials and settings, and assemble the parts in the subpackages.
 * Start with {@code ReplicaBuilder} or {@code ClientBuilder}.
 *
 * <p>This package and its subpackages put the deterministic state machines on real threads, sockets, files and clocks.
 * They may depend on any other package of the core, and no other depends on them.
 */
@NullMarked
package io.quorate.runtime;

import org.jspecify.annotations.NullMarked;
