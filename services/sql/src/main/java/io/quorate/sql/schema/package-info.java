/**
 * The schema as a value, and the definitions that change it. This, and not an engine's catalogue, is the truth: names,
 * metadata and the dump come from it, and an engine's tables are made from it. It depends only on the syntax.
 */
@NullMarked
package io.quorate.sql.schema;

import org.jspecify.annotations.NullMarked;
