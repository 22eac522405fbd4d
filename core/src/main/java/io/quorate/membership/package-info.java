/**
 * Who the replicas are, and how many of them make a quorum. Start with {@code View} and {@code Quorum}. The package
 * also holds the changes that an administrator may make to a view, and the search for the fastest leader and weights.
 * It depends only on the API, {@code codec} and {@code crypto}.
 */
@NullMarked
package io.quorate.membership;

import org.jspecify.annotations.NullMarked;
