/**
 * Quorate's API for Byzantine fault-tolerant state machine replication. Start with {@link io.quorate.Service}, which is
 * the code that every replica runs. Then create a {@link io.quorate.Cluster}, start each {@link io.quorate.Replica},
 * and call the service through a {@link io.quorate.Client}. An {@link io.quorate.Administrator} admits clients and
 * changes the replicas, and {@link io.quorate.Maintenance} works on backups and stopped replicas.
 *
 * <p>Throughout, n is the number of voting replicas, and f is the number of faulty ones that the cluster tolerates. The
 * replicas order requests in batches, and each numbered run of consensus that decides a batch is called an instance.
 *
 * <p>This package depends on no other. The implementations of its builders are found by
 * {@link java.util.ServiceLoader}.
 */
@NullMarked
package io.quorate;

import org.jspecify.annotations.NullMarked;
