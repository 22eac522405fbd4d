/**
 * What log segments and checkpoint files have in common: their names, their header with its salted checksums, and the
 * description of damage. Start with {@code FileHeader}. Within this module it depends only on {@code durability.disk}.
 */
@NullMarked
package io.quorate.durability.files.format;

import org.jspecify.annotations.NullMarked;
