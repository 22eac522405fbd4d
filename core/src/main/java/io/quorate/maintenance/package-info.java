/**
 * The interface through which the runtime takes backups and works on stopped replicas. Start with
 * {@code MaintenanceProvider}, which the durability module implements. It depends on the API and on the value types of
 * {@code membership}, {@code message} and {@code storage}.
 */
@NullMarked
package io.quorate.maintenance;

import org.jspecify.annotations.NullMarked;
