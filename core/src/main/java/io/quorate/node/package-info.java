/**
 * A whole replica except for its sockets, files and threads. It runs ordering, execution and the archive, each on its
 * own executor, with bounded queues between them. Production and the simulator both run it. Start with
 * {@link io.quorate.node.ReplicaNode}.
 *
 * <p>It depends on ordering, execution, catchup, accounting, storage and host, and never on transport or runtime.
 */
@NullMarked
package io.quorate.node;

import org.jspecify.annotations.NullMarked;
