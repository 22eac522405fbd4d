/**
 * Keys, certificates and the files that hold them. Depends on the API, crypto, membership and settings.
 *
 * <p>Only Bouncy Castle's plain classes are used: its JCA provider takes long to load, and would be global state.
 */
@NullMarked
package io.quorate.identity;

import org.jspecify.annotations.NullMarked;
