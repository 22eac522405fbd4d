/**
 * Reading what people write: bytes as text ({@code DecodedText} for streams, {@code TextFile} for small files), sizes
 * and durations, and outside text made safe to log. Every reader in the project goes through this package, so they
 * all accept the same encodings and units. It depends only on the API's exceptions and on Commons IO.
 */
@NullMarked
package io.quorate.text;

import org.jspecify.annotations.NullMarked;
