/**
 * What gets ordered: the kinds of signed bundle, and the batches that are made of them. Start with {@code Bundle} and
 * {@code Batch}. Their encodings are part of the formats of the log and the wire.
 *
 * <p>It depends on {@code protocol.limits}, membership, crypto and codec.
 */
@NullMarked
package io.quorate.protocol.batch;

import org.jspecify.annotations.NullMarked;
