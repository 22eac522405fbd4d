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
 *
 * <p>A message is a version, a code and the fields of its record, and ordered requests are logged in that form. Numbers
 * are big-endian, and a 4-byte count precedes each text, byte string or list. SQL texts and time zones are numbered
 * within a message, and spelled out only at their first use. A message may have 16 zones. Each is a list of offsets, up
 * to 1,000 changes between them and up to four yearly rules, in at most 8,192 bytes.
 *
 * <p>Replies have version 1 and requests version 2. Requests of version 1 have no zones or snapshots. They are read
 * only where release 1.0.0 ordered them, and run by its rules.
 *
 * <p>A page holds whole rows, and ends with the row that brings it to 256 KiB. A result is its columns, its first page
 * and the SHA-256 of each further page. A statement's digest is the SHA-256 of its encoded outcome.
 */
@NullMarked
package io.quorate.jdbc.protocol;

import org.jspecify.annotations.NullMarked;
