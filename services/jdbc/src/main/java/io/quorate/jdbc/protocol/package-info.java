/**
 * The messages between the JDBC driver and the SQL service. Start at {@link io.quorate.jdbc.protocol.SqlRequest}, which is
 * answered by a {@link io.quorate.jdbc.protocol.SqlReply}.
 *
 * <p>An interactive transaction first runs on one replica, its <em>master</em>, without ordering; that run is a
 * <em>speculation</em>. The driver records each statement with the digest of its outcome. At the commit every replica
 * replays that record, and commits only if all digests match. Values that must be the same in both runs, such as the
 * time or a sequence's numbers, are fixed beforehand by an ordered <em>reservation</em>, whose result is a
 * <em>grant</em>.
 *
 * <p>Nothing here is specific to a database engine. Equal messages have equal bytes, so that clients can compare
 * replicas' replies and replicas can compare digests. This package depends only on {@link io.quorate.codec} and the
 * JDK.
 */
@NullMarked
package io.quorate.jdbc.protocol;

import org.jspecify.annotations.NullMarked;
