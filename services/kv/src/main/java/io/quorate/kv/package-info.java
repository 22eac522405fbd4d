/**
 * A sorted key-value store with transactions, leases, locks, watches and history. Replicas run
 * {@link io.quorate.kv.KeyValueStore}. Applications start at {@link io.quorate.kv.KeyValueClient}, and the
 * administrator at {@link io.quorate.kv.KeyValueAdministrator}.
 *
 * <p>The store is an ordinary service: it depends on Quorate's public API, and on its helpers for renewing leases.
 */
@NullMarked
package io.quorate.kv;

import org.jspecify.annotations.NullMarked;
