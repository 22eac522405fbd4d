/**
 * The adaptation manager, after FITCH: a {@link io.quorate.fleet.Fleet} changes a cluster's replicas through a {@link
 * io.quorate.fleet.Provisioner}. It uses only the library's API, and the cluster never depends on it.
 */
@NullMarked
package io.quorate.fleet;

import org.jspecify.annotations.NullMarked;
