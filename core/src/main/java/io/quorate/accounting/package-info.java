/**
 * Counts what each peer and each client identity costs this replica in time and memory, and holds back one that costs
 * too much. Start with {@link io.quorate.accounting.IdentityAccount} and {@link io.quorate.accounting.PeerAccounts}.
 *
 * <p>Everything is charged to a peer or an identity, and never to a session or a connection, since a party can open as
 * many of those as it likes. An account affects only when work is done, and never its result. All of a replica's
 * threads charge the same accounts, so these classes take locks, unlike the state machines.
 *
 * <p>It depends on host and on what host depends on.
 */
@NullMarked
package io.quorate.accounting;

import org.jspecify.annotations.NullMarked;
