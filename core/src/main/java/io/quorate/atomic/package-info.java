/** Files and directories that appear whole and synced, or not at all, and are their owner's alone. It depends on the API and on scratch. */
@NullMarked
package io.quorate.atomic;

import org.jspecify.annotations.NullMarked;
