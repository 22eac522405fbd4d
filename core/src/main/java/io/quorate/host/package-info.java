/**
 * All that the deterministic parts are given of the outside world. Production fills it with sockets and real time, the
 * simulator with a seeded queue. Depends on message and what that depends on.
 */
@NullMarked
package io.quorate.host;

import org.jspecify.annotations.NullMarked;
