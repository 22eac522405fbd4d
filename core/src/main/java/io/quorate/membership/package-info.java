/** Who is in the group, and how many of them make a quorum. Depends on the API, codec and crypto. */
@NullMarked
package io.quorate.membership;

import org.jspecify.annotations.NullMarked;
