/** What the durability module supplies for backups and offline work, and what it is given. Only the runtime uses it. */
@NullMarked
package io.quorate.maintenance;

import org.jspecify.annotations.NullMarked;
