/**
 * What every client that is built on a {@link io.quorate.Client} needs to keep the threading contract: the library's
 * own thread, threads for the application's actions, renewals and clean-ups. It depends on the API alone.
 */
@NullMarked
package io.quorate.upkeep;

import org.jspecify.annotations.NullMarked;
