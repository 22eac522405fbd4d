/**
 * The schema as an immutable value, and the parsers of the definitions that change it. This value, and not an engine's
 * catalogue, is authoritative: name resolution, metadata and checkpoints all come from it, and an engine's tables are
 * created from it.
 *
 * <p>Start with {@code DatabaseSchema} and {@code SchemaDraft}. This package may depend on {@code syntax} and the JDBC
 * protocol.
 */
@NullMarked
package io.quorate.sql.schema;

import org.jspecify.annotations.NullMarked;
