/**
 * Votes, and the proofs that are made of them: certificates, locks, decisions and the chain of views. It also holds the
 * records in which a replica logs its own votes. Start with {@code VoteSubject}, and then {@code VoteSignatures}, which
 * verifies them all.
 *
 * <p>It depends on {@code protocol.batch}, {@code protocol.limits}, membership, crypto and codec.
 */
@NullMarked
package io.quorate.protocol.vote;

import org.jspecify.annotations.NullMarked;
