/**
 * Backup files, and offline work on stopped replicas: verifying their files and salvaging a state from them. Start with
 * {@code FileMaintenance}. All work runs on the caller's thread. It depends on {@code durability.files},
 * {@code durability.disk} and the core module.
 */
@NullMarked
package io.quorate.durability.backup;

import org.jspecify.annotations.NullMarked;
