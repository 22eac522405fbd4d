/** Backups, and offline work on stopped replicas' files. It runs on its caller's thread, and depends on files and core. */
@NullMarked
package io.quorate.durability.backup;

import org.jspecify.annotations.NullMarked;
