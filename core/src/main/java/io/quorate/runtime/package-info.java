/** Puts the deterministic nodes on threads, sockets and real time, behind the API. Nothing depends on it. */
@NullMarked
package io.quorate.runtime;

import org.jspecify.annotations.NullMarked;
