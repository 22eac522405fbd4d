/** Big-endian encoding for the wire and the disk, which checks a length before it allocates. Depends on nothing. */
@NullMarked
package io.quorate.codec;

import org.jspecify.annotations.NullMarked;
