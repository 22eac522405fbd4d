/**
 * What the driver and the SQL service say to each other: a {@link io.quorate.jdbc.protocol.Request}, answered by a
 * {@link io.quorate.jdbc.protocol.Reply}. Nothing here belongs to an engine, and equal messages have equal bytes, so
 * that replies can be voted on and outcomes compared by digest. It depends on the JDK alone.
 */
@NullMarked
package io.quorate.jdbc.protocol;

import org.jspecify.annotations.NullMarked;
