/**
 * A whole replica but for its sockets, files and threads: ordering, execution and the archive, each on its own lane,
 * and the bounded queues between them. Production and the simulator both run this.
 */
@NullMarked
package io.quorate.node;

import org.jspecify.annotations.NullMarked;
