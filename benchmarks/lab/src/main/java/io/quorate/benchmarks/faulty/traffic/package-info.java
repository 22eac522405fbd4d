/**
 * Faulty clients, and a faulty follower, that send costly or malformed traffic to a cluster on loopback, mostly over
 * raw connections. Start with {@code AttackerMain} and {@code FloodingClientMain}. It depends on the internals of core,
 * on the echo service, and on the parent package.
 */
@NullMarked
package io.quorate.benchmarks.faulty.traffic;

import org.jspecify.annotations.NullMarked;
