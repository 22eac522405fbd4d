/**
 * What an operator watches: a replica's metrics, its health checks and its status page. Start with
 * {@code ReplicaMonitor}. It only observes, and never influences the replica. It depends on the status that the node
 * publishes, on the interfaces of the host and the storage, and on the transport's HTTP server.
 */
@NullMarked
package io.quorate.monitor;

import org.jspecify.annotations.NullMarked;
