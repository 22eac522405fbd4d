/**
 * Writes files and directories so that they appear complete and synced or not at all, and so that only their owner can
 * read them. Start with {@code SyncedFiles} for a file, and {@code AtomicDirectory} for a directory. It depends only on
 * the API.
 */
@NullMarked
package io.quorate.atomicfiles;

import org.jspecify.annotations.NullMarked;
