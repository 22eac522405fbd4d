/** What storage needs of a machine, and the real machine. It knows nothing of logs or checkpoints. */
@NullMarked
package io.quorate.durability.disk;

import org.jspecify.annotations.NullMarked;
