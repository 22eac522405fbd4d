/**
 * Everything that crosses the network, as immutable records under the sealed interface
 * {@link io.quorate.message.Message}. {@link io.quorate.message.MessageCodec} lists every type with its byte on the wire.
 * Decoding checks a message's form and sizes, and never its signatures.
 *
 * <p>It depends on protocol, membership, crypto and codec, and on the API's exceptions.
 */
@NullMarked
package io.quorate.message;

import org.jspecify.annotations.NullMarked;
