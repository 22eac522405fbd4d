/**
 * The directories of replicas and clients: how a new cluster's are written, and the small files that they hold besides
 * the log, the checkpoints, the credentials and the settings. Start with {@code ClusterDirectoryWriter}.
 *
 * <p>Of the runtime's packages it depends only on {@code support}. It opens no socket and starts no thread.
 */
@NullMarked
package io.quorate.runtime.directory;

import org.jspecify.annotations.NullMarked;
