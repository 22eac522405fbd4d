/**
 * The log as a sequence of segment files. Start with {@code FileLog} for writing, {@code RecordHeader} for the format,
 * and {@code LogScan} for what a start makes of torn or damaged files. Within this module it depends only on
 * {@code durability.files.format} and {@code durability.disk}.
 */
@NullMarked
package io.quorate.durability.files.log;

import org.jspecify.annotations.NullMarked;
