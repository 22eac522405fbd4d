/** STOP, STOPDATA and SYNC: how one regency ends and the next takes over. Depends on host. */
@NullMarked
package io.quorate.ordering.leaderchange;

import org.jspecify.annotations.NullMarked;
