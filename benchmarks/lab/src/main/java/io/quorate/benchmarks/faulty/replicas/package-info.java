/**
 * Real replicas that delay or censor when they lead. Each is a production replica whose messages pass through a
 * {@code TamperingNetwork}. Start with {@code TamperedEchoReplica}. It depends on the internals of core and durability,
 * on the echo service, and on the parent package.
 */
@NullMarked
package io.quorate.benchmarks.faulty.replicas;

import org.jspecify.annotations.NullMarked;
