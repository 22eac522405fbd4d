/**
 * How the key-value store and the tuple space divide their memory budget among identities. No replica or client uses
 * it, and it depends on nothing. It is in the core because that is the only module which both services depend on.
 */
@NullMarked
package io.quorate.servicememory;

import org.jspecify.annotations.NullMarked;
