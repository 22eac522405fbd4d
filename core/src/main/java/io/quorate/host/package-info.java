/**
 * The interfaces through which a replica's deterministic logic uses the outside world: clock, network, storage, keys,
 * settings and metrics. Production supplies sockets and real time, and the simulator seeded stand-ins. Start with
 * {@link io.quorate.host.ReplicaHost}.
 *
 * <p>It depends on message and storage, and on what they depend on.
 */
@NullMarked
package io.quorate.host;

import org.jspecify.annotations.NullMarked;
