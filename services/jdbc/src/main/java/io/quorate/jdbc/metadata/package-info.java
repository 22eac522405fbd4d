/**
 * Implements JDBC's database metadata, from constants and from the service's answers about the schema.
 *
 * <p>Start with {@link io.quorate.jdbc.metadata.QuorateMetaData}. This package may depend on {@code results},
 * {@code session}, {@code errors} and {@code protocol}.
 */
@NullMarked
package io.quorate.jdbc.metadata;

import org.jspecify.annotations.NullMarked;
