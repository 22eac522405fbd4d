/**
 * Adds, removes, replaces and periodically rejuvenates a running cluster's replicas, following the adaptation manager
 * of the FITCH system. Start with {@link io.quorate.fleet.Fleet}, which starts and stops replicas through a
 * {@link io.quorate.fleet.Provisioner}. It reaches the cluster only through the library's API, and the cluster keeps
 * working without it.
 */
@NullMarked
package io.quorate.fleet;

import org.jspecify.annotations.NullMarked;
