/**
 * What a replica knows about the other replicas: how far they claim to have got, and how long their network and disks
 * take. Start with {@code PeerProgress}.
 *
 * <p>It depends on host, and on {@code ordering.consensus} for the journal whose syncs it times.
 */
@NullMarked
package io.quorate.ordering.peers;

import org.jspecify.annotations.NullMarked;
