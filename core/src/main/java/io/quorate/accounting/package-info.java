/**
 * What each peer and each identity costs this replica, in time and in memory, and what follows when that is too much.
 *
 * <p>Everything is charged to a peer or an identity, and never to a session or a connection, since a party can open as
 * many of those as it likes. No result depends on an account, only the moment at which work is done. All of a replica's
 * threads charge the same accounts, so these classes lock where the state machines do not. Depends on host.
 */
@NullMarked
package io.quorate.accounting;

import org.jspecify.annotations.NullMarked;
