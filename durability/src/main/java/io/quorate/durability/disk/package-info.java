/**
 * The file operations that storage needs, and their implementation on the real file system. Start with {@code Disk}. It
 * knows nothing of logs or checkpoints, and depends on no other package of this module.
 */
@NullMarked
package io.quorate.durability.disk;

import org.jspecify.annotations.NullMarked;
